// The threads turn text into records; those go, in the file's order, through the same model of processes
// as the records of a perf.data.
#include "libpp/read/dump/dump_reader.h"

#include "libpp/read/named_builder.h"
#include "libpp/read/perf/recording.h"
#include "libpp/read/script/header_comments.h"
#include "libpp/read/script/printed_records.h"
#include "libpp/read/script/sample_line.h"
#include "libpp/read/text/chunks.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

using namespace text;

// "[CPU] [NANOSECONDS] 0xOFFSET [0xSIZE]: PERF_RECORD_..."
struct record_line {
    i32 cpu = all;
    std::optional<u64> time;
    std::string_view record;

    bool is_sample() const { return record.starts_with("PERF_RECORD_SAMPLE"); }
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

struct dumped_sample {
    perf::sample taken;
    bool reads_counters = false; // perf script prints it once for each event of a group
    std::string_view event;
    size_t chain_start = 0;
    size_t chain_size = 0;
};

// What the threads share. They use it only where they run one at a time.
class dump_file {
public:
    dump_file(const read_request& request, const input_stream& source)
        : request_(request), name_(source.name()), run_(request, size_limit(source)) {}

    bool needs_times() const { return request_.time.has_value(); }

    void add(const script::printed_record& record) {
        std::visit([&](const auto& one) { apply(one); }, record);
    }

    void add(perf::sample taken, std::string_view event) {
        auto known = events_.find(event);
        if (known == events_.end())
            known = events_.emplace(event, static_cast<u32>(events_.size())).first;
        taken.event = known->second;
        run_.add(taken);
    }

    void add_closing_name(std::string_view event) { closing_names_.emplace_back(event); }

    profile finish(input facts) && {
        perf::description described;
        described.events.resize(events_.size());
        for (const auto& [name, number] : events_) {
            perf::event_description& event = described.events[number];
            event.name = name.empty() ? name_for_the_rest() : name;
            const auto known = std::ranges::find(facts.events, event.name, &event_facts::name);
            event.rate = known == facts.events.end() ? "" : known->rate;
            if (std::string_view rate = event.rate; skip(rate, "period "))
                event.count = parse_number(rate);
        }
        if (described.events.size() == 1)
            described.events.front().lost = lost_.total();
        script::warn_of(lost_, name_, *request_.messages);
        facts.name = name_;
        facts.format = "perf dump";
        facts.archive = request_.archive;
        facts.events.clear();
        described.facts = std::move(facts);
        return std::move(run_).finish(std::move(described));
    }

private:
    void apply(std::monostate) {}
    void apply(const script::losses& more) { lost_ += more; }
    void apply(perf::comm_record named) {
        // Whether the kernel marks an exec is not printed; it does if it ever has.
        has_marked_exec_ |= named.is_exec;
        named.may_be_exec = !has_marked_exec_;
        run_.add(named);
    }
    template <class Record>
    void apply(const Record& record) {
        run_.add(record);
    }

    // For samples that perf script did not print a second time.
    std::string name_for_the_rest() const {
        if (closing_names_.size() == 1)
            return closing_names_.front();
        if (closing_names_.size() > 1)
            request_.messages->warn(fmt::format("warning: {}: the dump does not say which of the events {} "
                                                "each sample is of, so they are pooled "
                                                "as \"{}\"; perf script -D would tell them apart",
                                                name_, join(closing_names_, ", "), unnamed_event));
        return std::string(unnamed_event);
    }

    const read_request& request_;
    const std::string& name_;
    perf::recording run_;
    text_map<std::string, u32> events_;
    std::vector<std::string> closing_names_;
    script::losses lost_;
    bool has_marked_exec_ = false;
};

struct dumped_chunk {
    std::vector<std::variant<script::printed_record, dumped_sample>> records;
    std::vector<u64> chains;
    std::vector<std::string_view> closing_names;

    void add_to(dump_file& file) {
        for (auto& entry : records) {
            if (auto* dumped = std::get_if<dumped_sample>(&entry)) {
                dumped->taken.chain = std::span(chains).subspan(dumped->chain_start, dumped->chain_size);
                file.add(dumped->taken, dumped->event);
            } else {
                file.add(std::get<script::printed_record>(entry));
            }
        }
        for (const std::string_view event : closing_names)
            file.add_closing_name(event);
    }
};

class dump_parser : public chunk_parser {
public:
    explicit dump_parser(dump_file& file) : file_(file) {}

    size_t cut(std::string_view lines) override {
        for (std::string_view before = lines; !before.empty();)
            if (const std::optional<record_line> last = parse_record_line(take_last_line(before)))
                return last->is_sample() ? before.size() : lines.size();
        return lines.size();
    }

    commit parse(line_cursor& lines) override {
        for (std::string_view line; lines.next(line);) {
            if (const std::string_view indented = trim_front(line); indented.starts_with('.'))
                read_dotted_line(indented);
            else if (const std::optional<record_line> found = parse_record_line(line))
                read_record(*found);
            else if (!line.empty() && !line.starts_with('\t') && !line.starts_with('#'))
                read_other_line(line);
        }
        return [&file = file_, found = std::exchange(found_, {})]() mutable { found.add_to(file); };
    }

private:
    dumped_sample* current_sample() {
        return found_.records.empty() ? nullptr : std::get_if<dumped_sample>(&found_.records.back());
    }

    void read_record(const record_line& found) {
        is_in_chain_ = false;
        if (!found.is_sample()) {
            found_.records.emplace_back(script::parse_record(found.record, found.time));
            return;
        }
        if (file_.needs_times() && !found.time)
            throw bad_line("--time needs the time of each sample, and this one has none");
        dumped_sample dumped{script::parse_raw_sample(found.record)};
        dumped.taken.cpu = found.cpu;
        dumped.taken.time = found.time.value_or(0);
        dumped.chain_start = found_.chains.size();
        found_.records.emplace_back(dumped);
    }

    void read_dotted_line(std::string_view line) {
        dumped_sample* const dumped = current_sample();
        if (!dumped)
            return;
        if (is_in_chain_ && skip(line, "..... ")) {
            const std::optional<u64> address = parse_number(first_word(after(line, ": ")), 16);
            if (!address)
                throw bad_line(fmt::format("{} is not an entry of a call chain", quoted(line)));
            found_.chains.push_back(*address);
            if (++dumped->chain_size > deepest_stack)
                throw bad_line(too_deep_reason());
            return;
        }
        // Branch stacks are printed in the same way as a chain.
        is_in_chain_ = line.starts_with("... FP chain: nr:") || line.starts_with("... chain: nr:");
        dumped->reads_counters |= line.starts_with("... sample_read:");
    }

    void read_other_line(std::string_view line) {
        if (line.starts_with("Aggregated stats:")) {
            found_.records.emplace_back(); // so that "TOTAL events: 26" does not name the last sample's event
            return;
        }
        if (std::string_view event = line; skip_last(event, " stats:")) {
            found_.records.emplace_back();
            if (event != "dummy" && !event.starts_with("dummy:"))
                found_.closing_names.push_back(event);
            return;
        }
        dumped_sample* dumped = current_sample();
        if (!dumped || (!dumped->event.empty() && !dumped->reads_counters) ||
            line.find("]: event: ") != nowhere)
            return;
        const std::optional<script::sample_line> fields = script::parse_sample_line(line);
        if (!fields || fields->event.empty())
            return;
        if (!dumped->event.empty())
            dumped = &std::get<dumped_sample>(found_.records.emplace_back(dumped_sample(*dumped)));
        dumped->event = fields->event;
        if (dumped->reads_counters && fields->period)
            dumped->taken.period = *fields->period;
    }

    dump_file& file_;
    bool is_in_chain_ = false;

    dumped_chunk found_;
};

} // namespace

bool is_dump(std::string_view head) {
    return std::ranges::any_of(opening_lines(head), [](std::string_view line) {
        const std::optional<record_line> found = parse_record_line(line);
        if (!found)
            return line.starts_with("0x") && line.find("]: event: ") != nowhere;
        // perf script prints other records with nothing before them too.
        return line.find("]: PERF_RECORD_") != nowhere || found->is_sample();
    });
}

profile read_dump(input_stream& source, const read_request& request) {
    dump_file file(request, source);
    parse_in_parallel<dump_parser>(source, request, file);
    return std::move(file).finish(script::read_header_comments(source.head()));
}

} // namespace opsift
