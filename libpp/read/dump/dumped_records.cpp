#include "libpp/read/dump/dumped_records.h"

#include "libpp/read/common/size_limit.h"
#include "libpp/read/dump/hex_dump.h"
#include "libpp/read/printed/sample_line.h"
#include "libpp/read/recording/off_cpu.h"
#include "libutil++/strings.h"

#include <utility>

namespace opsift::dump {
namespace {

using namespace text;

// "[CPU] [NANOSECONDS] 0xOFFSET [0xSIZE]: PERF_RECORD_..."
struct record_line {
    i32 cpu = all;
    std::optional<u64> time;
    std::string_view record;

    bool is_sample() const { return record.starts_with("PERF_RECORD_SAMPLE"); }
    bool is_half() const { return record.starts_with("PERF_RECORD_CALLCHAIN_DEFERRED"); }
};

std::optional<record_line> parse_record_line(std::string_view line) {
    if (line.starts_with('.') || line.starts_with('\t'))
        return std::nullopt;
    const size_t start = line.find("PERF_RECORD_");
    std::string_view before = trim_front(line.substr(0, start));
    if (start == nowhere || (!before.empty() && !skip_last(before, "]: ")))
        return std::nullopt;
    record_line found{.record = line.substr(start)};
    take_last_word(before);
    take_last_word(before);
    found.time = parse_number(take_last_word(before));
    found.cpu = parse_number<i32>(take_last_word(before)).value_or(all);
    found.cpu = found.cpu < 0 ? all : found.cpu;
    return found;
}

// "0x4b0@perf.data [0x30]: event: 9", which the record's bytes follow.
bool is_title_of_bytes(std::string_view line) {
    return line.starts_with('0') && line.find("]: event: ") != nowhere;
}

// The digits that follow `label`; 0 if there are none.
u64 number_after(std::string_view line, std::string_view label, int base = 16) {
    const std::string_view rest = trim_front(after(line, label));
    return parse_number(rest.substr(0, rest.find_first_of(" ,:]")), base).value_or(0);
}

class chunk_reader {
public:
    explicit chunk_reader(const read_request& request) : request_(request) {}

    dumped_chunk read(line_cursor& lines) && {
        for (std::string_view line; lines.next(line);) {
            if (is_hex_line(line))
                next_hex_ = {next_hex_.empty() ? line.data() : next_hex_.data(), line.data() + line.size()};
            else if (const std::string_view indented = trim_front(line); indented.starts_with('.'))
                read_dotted_line(indented);
            else if (const std::optional<record_line> found = parse_record_line(line))
                read_record(*found, line);
            else if (is_title_of_bytes(line))
                next_hex_ = {};
            else if (!line.empty() && !line.starts_with('\t') && !line.starts_with('#'))
                read_other_line(line);
        }
        found_.first_lines.resize(request_.excerpt ? found_.records.size() : 0);
        return std::move(found_);
    }

private:
    // What the dotted lines at hand are entries of.
    enum class listing : u8 { nothing, chain, call_sites, registers, totals };

    template <class Record>
    Record* current() {
        return found_.records.empty() ? nullptr : std::get_if<Record>(&found_.records.back());
    }

    void read_record(const record_line& found, std::string_view line) {
        if (request_.excerpt) {
            found_.first_lines.resize(found_.records.size());
            found_.first_lines.push_back(line);
        }
        listing_ = listing::nothing;
        hex_ = std::exchange(next_hex_, {});
        found_.times.add_time(found.time.value_or(0));
        if (found.is_sample())
            read_sample(found);
        else if (found.is_half())
            found_.records.emplace_back(
                dumped_half{number_after(found.record.substr(found.record.rfind(' ') + 1), "0x")});
        else if (found.record.starts_with("PERF_RECORD_FINISHED_ROUND"))
            found_.records.emplace_back(milestone::end_of_round);
        else if (found.record.starts_with("PERF_RECORD_FINISHED_INIT"))
            found_.records.emplace_back(milestone::end_of_start_up);
        else
            add_printed(script::parse_record(found.record, found.time), found.record);
    }

    void add_printed(const script::printed_record& record, std::string_view text) {
        if (const auto* lost = std::get_if<script::losses>(&record))
            found_.records.emplace_back(dumped_loss{number_after(text, " id:", 10), *lost});
        else
            found_.records.emplace_back(record);
    }

    void read_sample(const record_line& found) {
        if (request_.time && !found.time)
            throw bad_line("--time needs the time of each sample, and this one has none");
        dumped_sample dumped{script::parse_raw_sample(found.record)};
        dumped.taken.cpu = found.cpu;
        dumped.taken.time = found.time.value_or(0);
        decode_hex_lines(hex_, sample_head_size, bytes_);
        if (is_sample_record(bytes_)) {
            dumped.id = id_of_sample(bytes_, dumped.taken);
            if (const size_t raw_at = find_wait(bytes_); raw_at != 0)
                read_wait(raw_at, dumped);
        } else {
            hex_ = {};
        }
        found_.records.emplace_back(dumped);
    }

    void read_wait(size_t raw_at, dumped_sample& dumped) {
        decode_hex_lines(hex_, nowhere, bytes_);
        std::vector<u64> chain;
        dumped.is_wait = perf::read_wait(std::string_view(bytes_).substr(raw_at), std::endian::native,
                                         dumped.taken, chain);
        dumped.taken.chain = {};
        for (const u64 address : chain)
            append(dumped.chain, address);
    }

    void append(part& list, u64 word) {
        if (list.start + list.size != found_.words.size())
            list = {found_.words.size()};
        found_.words.push_back(word);
        if (++list.size > deepest_stack)
            throw bad_line(too_deep_reason());
    }

    void read_dotted_line(std::string_view line) {
        dumped_sample* const dumped = current<dumped_sample>();
        dumped_half* const half = current<dumped_half>();
        if (!dumped && !half)
            return;
        if (listing_ == listing::chain && skip(line, "..... ")) {
            append(dumped ? dumped->chain : half->chain, address_in(line));
        } else if (dumped && line.starts_with("....")) {
            read_entry(line, *dumped);
        } else {
            // Branch stacks are printed in the same way as a chain.
            const bool is_chain = line.starts_with("... FP chain: nr:") || line.starts_with("... chain: nr:");
            listing_ = is_chain ? listing::chain : listing::nothing;
            if (dumped && !is_chain)
                read_heading(line, *dumped);
        }
    }

    static u64 address_in(std::string_view entry) {
        const std::optional<u64> address = parse_number(first_word(after(entry, ": ")), 16);
        if (!address)
            throw bad_line(fmt::format("{} is not an entry of a call chain", quoted(entry)));
        return *address;
    }

    void read_heading(std::string_view line, dumped_sample& dumped) {
        if (line.starts_with("... sample_read:")) {
            listing_ = listing::totals;
            dumped.reads_counters = true;
        } else if (line.starts_with("... LBR call chain:")) {
            listing_ = listing::call_sites;
        } else if (request_.wants_stacks && line.starts_with("... user regs:")) {
            listing_ = listing::registers;
            dumped.user.register_mask = number_after(line, "mask 0x");
            dumped.user.is_64_bit = !line.ends_with("32-bit");
        } else if (request_.wants_stacks && line.starts_with("... ustack:") && !hex_.empty()) {
            read_stack(number_after(line, "offset 0x"), number_after(line, "size ", 10), dumped);
        }
    }

    void read_entry(std::string_view line, dumped_sample& dumped) {
        if (listing_ == listing::registers) {
            append(dumped.registers, number_after(line, " 0x"));
        } else if (listing_ == listing::totals && line.starts_with("..... id ")) {
            append(dumped.totals, number_after(line, "id "));
            append(dumped.totals, number_after(line, "value "));
        } else if (listing_ == listing::call_sites) {
            append(dumped.call_sites, address_in(line));
        }
    }

    // The offset is that of the copy's size, which the bytes follow.
    void read_stack(u64 offset, u64 size, dumped_sample& dumped) {
        decode_hex_lines(hex_, nowhere, bytes_);
        if (offset >= bytes_.size() || bytes_.size() - offset < sizeof(u64))
            return;
        const std::string_view stack = std::string_view(bytes_).substr(offset + sizeof(u64), size);
        dumped.user.has_stack = true;
        dumped.stack = {found_.stacks.size(), stack.size()};
        found_.stacks += stack;
    }

    void read_other_line(std::string_view line) {
        if (line.starts_with("Aggregated stats:")) {
            found_.records.emplace_back(); // so that "TOTAL events: 26" does not name the last sample's event
        } else if (std::string_view event = line; skip_last(event, " stats:")) {
            found_.records.emplace_back(closing_name{event});
        } else if (trim_front(line).starts_with("SAMPLE events:")) {
            found_.records.emplace_back(closing_count{number_after(line, "events:", 10)});
        } else if (dumped_sample* dumped = current<dumped_sample>()) {
            if (dumped->lines.size == 0 || dumped->reads_counters)
                read_script_line(line, dumped->lines);
        } else if (dumped_half* half = current<dumped_half>()) {
            read_script_line(line, half->lines);
        }
    }

    void read_script_line(std::string_view line, part& list) {
        const std::optional<script::sample_line> fields = script::parse_sample_line(line);
        if (!fields || fields->event.empty() || line.find(": DEFERRED CALLCHAIN") != nowhere)
            return;
        list = {list.size == 0 ? found_.lines.size() : list.start, list.size + 1};
        found_.lines.push_back({fields->event, fields->period});
    }

    const read_request& request_;
    listing listing_ = listing::nothing;
    std::string_view next_hex_; // the lines of bytes of the record to come
    std::string_view hex_;
    std::string bytes_;
    dumped_chunk found_;
};

} // namespace

bool is_dump_line(std::string_view line) {
    const std::optional<record_line> found = parse_record_line(line);
    if (!found)
        return line.starts_with("0x") && is_title_of_bytes(line);
    // perf script prints other records with nothing before them too.
    return line.find("]: PERF_RECORD_") != nowhere || found->is_sample();
}

size_t whole_records(std::string_view lines) {
    std::optional<size_t> record_start;
    for (std::string_view before = lines; !before.empty();) {
        const std::string_view line = take_last_line(before);
        if (is_title_of_bytes(line))
            return before.size();
        if (record_start && !line.empty() && !line.starts_with('.'))
            break; // It has no bytes before it.
        if (const std::optional<record_line> last = parse_record_line(line)) {
            if (!last->is_sample() && !last->is_half())
                break;
            record_start = before.size();
        }
    }
    return record_start.value_or(lines.size());
}

dumped_chunk parse_chunk(text::line_cursor& lines, const read_request& request) {
    return chunk_reader(request).read(lines);
}

} // namespace opsift::dump
