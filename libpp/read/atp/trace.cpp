#include "libpp/read/atp/trace.h"

#include "libpp/model/image.h"
#include "libpp/read/common/size_limit.h"
#include "libpp/read/text/chunks.h"
#include "libutil++/hash.h"
#include "libutil++/strings.h"

namespace opsift::atp {
namespace {

using namespace text;

constexpr size_t most_calls = size_t{1} << 28;
constexpr size_t calls_an_entry = 4; // of a size_limit

std::string with_blanks(std::string_view field) {
    constexpr std::string_view escape = "&nbsp;";
    std::string plain;
    for (size_t at = field.find(escape); at != nowhere; at = field.find(escape)) {
        plain.append(field.substr(0, at)).append(" ");
        field.remove_prefix(at + escape.size());
    }
    return plain.append(field);
}

bool is_function_name(std::string_view word) {
    return !word.empty() && !is_digit(word.front()) && std::ranges::all_of(word, [](char letter) {
        return is_letter(letter) || is_digit(letter) || letter == '_';
    });
}

std::optional<u64> parse_pointer(std::string_view field) {
    if (field == "NULL")
        return 0;
    return skip(field, "0x") ? parse_number(field, 16) : std::nullopt;
}

// The number of fields tells the forms apart: a caller such as operator+= has a plus too.
call_site parse_site(std::string_view entry) {
    const std::vector<std::string_view> fields = split(entry, '\t');
    call_site site{std::string(trim(fields[0]))};
    bool is_valid = fields.size() <= 4 && is_function_name(site.function);
    if (fields.size() == 2) {
        std::string_view rest = trim(fields[1]);
        const std::optional<u64> address = parse_pointer(take_until(rest, '+'));
        const std::optional<u64> displacement = parse_pointer(rest);
        is_valid = is_valid && address && displacement;
        site.address = address.value_or(0);
        site.caller = fmt::format("{:#x}+{:#x}", site.address, displacement.value_or(0));
    } else if (fields.size() > 2) {
        const std::optional<u64> line = parse_number(trim(fields[2]));
        is_valid = is_valid && line;
        site.line = line.value_or(0);
        site.file = with_blanks(fields.size() > 3 ? fields[3] : "");
        if (fields[1] != "NA")
            site.caller = with_blanks(fields[1]);
        else if (!site.file.empty())
            site.caller = fmt::format("{}:{}", program_name(site.file), site.line);
    }
    if (!is_valid)
        throw bad_line(fmt::format("{} is not an entry of a stack trace", quoted(entry)));
    return site;
}

// "RESULT = NAME ( ARG;ARG )"
std::string_view name_in_call(std::string_view entry) {
    std::string_view before = entry.substr(0, entry.find(" ("));
    const bool has_arguments = before.size() < entry.size();
    const std::string_view name = take_last_word(before);
    before = trim_back(before);
    if (!has_arguments || !is_function_name(name) || !(before.empty() || before.ends_with('=')))
        throw bad_line(
            fmt::format("{} is not a call of the form RESULT = NAME ( ARGUMENTS )", quoted(entry)));
    return name;
}

// "TYPE NAME START END ...", in columns with no separators: a long name runs into the start time.
std::string_view name_and_time(std::string_view entry, call_time& time) {
    constexpr size_t name_columns = 45;
    constexpr size_t time_columns = 21;
    std::string_view rest = entry;
    const bool has_type = is_decimal(take_word(rest));
    std::string_view name = take_word(rest);
    std::string_view start;
    if (name.size() > name_columns) {
        const size_t digits = std::max(name_columns, name.find_last_not_of("0123456789") + 1);
        // The name may end in a digit itself; the column of the end time tells.
        const auto to_end = static_cast<size_t>(trim_front(rest).data() - name.data());
        const bool is_aligned = to_end >= digits + time_columns && to_end < name.size() + time_columns;
        start = name.substr(is_aligned ? to_end - time_columns : digits);
        name.remove_suffix(start.size());
    }
    const std::optional<u64> from = parse_number(start.empty() ? take_word(rest) : start);
    const std::optional<u64> to = parse_number(take_word(rest));
    if (!has_type || !is_function_name(name) || !from || !to)
        throw bad_line(fmt::format("{} is not a type, a name, a start time and an end time", quoted(entry)));
    time = {*from, *to};
    return name;
}

class trace_parser {
public:
    trace_parser(const input_stream& source, trace& found, const line_copier& copy)
        : name_(source.name()), limit_(source), found_(found), copy_(copy) {}

    void read(std::string_view line, u64 number) {
        if (line.empty())
            return;
        if (const auto title = title_of(line)) {
            end_block();
            start_section(*title);
            if (kind_ != kind::ignored)
                copy(line, std::nullopt);
        } else if (kind_ == kind::header) {
            read_setting(line);
        } else if (kind_ == kind::ignored) {
            return;
        } else if (!block_) {
            read_thread(trim(line), number);
        } else if (left_ == 0) {
            read_count(trim(line), number);
            copy(line, key_);
        } else {
            read_entry(line);
        }
    }

    void end_block() const {
        if (block_ && left_ == 0)
            fail_at(name_, block_line_, "no count of entries follows the thread's id");
        if (block_)
            fail_at(name_, block_line_,
                    fmt::format("the count is {}, but {} entries follow", count_, count_ - left_));
    }

private:
    enum class kind { header, ignored, arguments, timestamps, stacks };

    void copy(std::string_view line, std::optional<block_key> block) const {
        if (copy_)
            copy_(line, block);
    }

    void start_section(std::string_view title) {
        skip(title, "CodeXL ");
        const auto* api = std::ranges::find(api_names, take_word(title));
        kind_ = kind::ignored;
        if (api == api_names.end())
            return;
        key_.api = static_cast<size_t>(api - api_names.begin());
        api_trace& sections = found_.apis[key_.api];
        if (title == " API Trace Output")
            std::tie(kind_, section_) = std::pair(kind::arguments, &sections.arguments);
        else if (title == " Timestamp Output")
            std::tie(kind_, section_) = std::pair(kind::timestamps, &sections.timestamps);
        else if (title == " Stack Trace Output")
            std::tie(kind_, section_) = std::pair(kind::stacks, &sections.stacks);
    }

    void read_setting(std::string_view line) {
        if (line.find('=') == nowhere)
            throw bad_line(fmt::format("{} is neither KEY=VALUE nor the title of a section", quoted(line)));
        const std::string_view whole = line;
        const std::string_view key = trim(take_until(line, '='));
        if (is_among(key, {"TraceFileVersion", "Application", "ApplicationArgs"}))
            copy(whole, std::nullopt);
        if (key == "Application")
            found_.application = trim(line);
        else if (key == "ApplicationArgs")
            found_.arguments = trim(line);
    }

    void read_thread(std::string_view line, u64 number) {
        if (line.starts_with("ProfilerVersion="))
            return;
        const std::optional<i32> tid = parse_number<i32>(line);
        if (!tid || *tid < 0 || *tid == all)
            throw bad_line(fmt::format("expected the id of a thread, not {}", quoted(line)));
        block_ = &(*section_)[*tid];
        key_.tid = *tid;
        copy(line, key_);
        block_line_ = number;
    }

    void read_count(std::string_view line, u64 number) {
        const std::optional<u64> count = parse_number(line);
        if (!count)
            throw bad_line(fmt::format("expected the number of entries, not {}", quoted(line)));
        left_ = count_ = *count;
        block_line_ = number;
        if (left_ == 0)
            block_ = nullptr;
    }

    void read_entry(std::string_view line) {
        if (is_decimal(trim_front(line))) // the next thread
            end_block();
        if (++calls_ > most_calls)
            throw bad_line(fmt::format("more than the limit of {} entries", most_calls));
        if (copy_)
            copy_(kind_ == kind::arguments ? fmt::format("{} ( )", name_in_call(line)) : std::string(line),
                  key_);
        if (kind_ == kind::arguments)
            line = name_in_call(line);
        else if (kind_ == kind::timestamps)
            line = name_and_time(line, block_->times.emplace_back());
        // A name alone is the shortest form of a site.
        auto known = sites_.find(line);
        if (known == sites_.end()) {
            site_entries_ += entries_in(line);
            known = sites_.emplace(line, found_.sites.add(parse_site(trim_front(line)))).first;
        }
        limit_.check(site_entries_ + calls_ / calls_an_entry);
        block_->calls.push_back(known->second);
        if (--left_ == 0)
            block_ = nullptr;
    }

    const std::string& name_;
    size_limit limit_;
    trace& found_;
    const line_copier& copy_;
    block_key key_;
    text_map<std::string, site_id> sites_;
    size_t calls_ = 0;
    u64 site_entries_ = 0;

    kind kind_ = kind::header;
    section* section_ = nullptr;
    thread_block* block_ = nullptr; // null between blocks
    u64 block_line_ = 0;            // of its count, or until then of its thread
    u64 count_ = 0;
    u64 left_ = 0;
};

} // namespace

std::optional<std::string_view> title_of(std::string_view line) {
    constexpr std::string_view rule = "=====";
    line = trim_front(line);
    if (!skip(line, rule) || !skip_last(line, rule))
        return std::nullopt;
    return trim(line);
}

void read_trace(input_stream& source, diagnostics& messages, trace& found, const line_copier& copy) {
    trace_parser parser(source, found, copy);
    for_each_line(source, messages, [&](std::string_view line, u64 number) { parser.read(line, number); });
    parser.end_block();
}

} // namespace opsift::atp
