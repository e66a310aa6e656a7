#include "libpp/read/printed/sample_line.h"

#include "libpp/read/printed/later_fields.h"
#include "libpp/read/printed/location.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <array>

namespace opsift::script {
namespace {

using namespace text;

constexpr std::string_view record_mark = "PERF_RECORD_";
constexpr size_t comm_columns = 16;
constexpr size_t period_columns = 11;
constexpr size_t misc_columns = 6;
constexpr size_t time_columns = 13; // with the blank before it
constexpr size_t id_columns = 6;    // the same; newer versions take more
constexpr size_t time_decimals = 6;

// "848.815587". Inlined, from_chars knows its base and takes half the time.
[[gnu::flatten]] std::optional<u64> parse_time(std::string_view word) {
    constexpr u64 per_second = 1'000'000'000;
    if (word.empty() || !is_digit(word.front()))
        return std::nullopt;
    const std::optional<u64> seconds = parse_number(take_until(word, '.'));
    std::optional<u64> fraction = parse_number(word);
    if (!seconds || !fraction || word.size() > 9 || *seconds >= ~u64{0} / per_second)
        return std::nullopt;
    for (size_t digits = word.size(); digits < 9; ++digits)
        *fraction *= 10;
    return *seconds * per_second + *fraction;
}

constexpr bool is_word_letter(char letter) {
    return is_letter(letter) || is_digit(letter) || letter == '_';
}

// A table, since every sample's event is checked.
constexpr std::array<bool, 256> event_letters = [] {
    std::array<bool, 256> table{};
    for (char letter = ' '; letter <= '~'; ++letter)
        table[static_cast<u8>(letter)] =
            is_word_letter(letter) || std::string_view("-:./=,@+'\\[]%").find(letter) != nowhere;
    return table;
}();

bool is_event_name(std::string_view word) {
    // "113e:" starts a line of a disassembly.
    return !word.empty() && is_word_letter(word.front()) &&
           !(is_digit(word.front()) && std::ranges::all_of(word, is_hex_digit)) &&
           std::ranges::all_of(word, [](char letter) { return event_letters[static_cast<u8>(letter)]; });
}

// "23054" or "23054/23069"; an exiting task is -1.
bool read_ids(std::string_view word, sample_line& found) {
    const size_t slash = word.find('/');
    const std::optional<i32> tgid = parse_number<i32>(word.substr(0, slash));
    const std::optional<i32> tid = slash == nowhere ? tgid : parse_number<i32>(word.substr(slash + 1));
    if (!tgid || !tid || *tgid < -1 || *tid < -1)
        return false;
    found.tgid = *tgid;
    found.tid = *tid;
    return true;
}

// "[001]"; -1 stands for any.
bool read_cpu(std::string_view word, sample_line& found) {
    if (word.size() < 5 || !skip(word, "[") || !skip_last(word, "]"))
        return false;
    const std::optional<i32> cpu = parse_number<i32>(word);
    found.cpu = cpu && *cpu >= 0 ? *cpu : all;
    return cpu.has_value();
}

bool is_misc(std::string_view word, std::string_view before, size_t columns) {
    if (word.empty() || word.size() > 3 || word.find_first_not_of("KUHGgMESp") != nowhere)
        return false;
    sample_line ignored;
    const std::string_view previous = last_word(before);
    return read_cpu(previous, ignored) || read_ids(previous, ignored) ||
           (columns >= misc_columns && (word == "K" || word == "U"));
}

// "2026-01-05 10:00:00.001000"
std::string_view without_time_of_day(std::string_view text) {
    if (text.find(':') == nowhere)
        return text;
    std::string_view before = text;
    const std::string_view time = take_last_word(before);
    if (time.size() < 15 || time[2] != ':' || time[5] != ':' || time[8] != '.')
        return text;
    const std::string_view date = take_last_word(before);
    return date.size() == 10 && date[4] == '-' && date[7] == '-' ? before : text;
}

// "VM:13376 VCPU:001 " stands before the comm of a guest's sample.
std::string_view without_guest(std::string_view line) {
    if (!line.starts_with('V'))
        return line;
    for (const std::string_view mark : {"VM:", "VCPU:"})
        if (std::string_view rest = line; skip(rest, mark) && is_decimal(take_word(rest)) && skip(rest, " "))
            line = rest;
    return line;
}

// Reads leftwards from the time, the period or the event. `is_padded` says that the line has its blanks as
// perf printed them.
void read_thread(std::string_view text, bool is_padded, sample_line& found) {
    text = without_time_of_day(text);
    std::string_view before = text;
    std::string_view word = take_last_word(before);
    const auto step = [&] {
        text = before;
        word = take_last_word(before);
    };
    if (is_misc(word, before, text.size() - before.size()))
        step();
    if (read_cpu(word, found))
        step();
    // A number that ends where a right-aligned comm does is part of it: "     Web Tally 2".
    const bool ends_comm = before.size() + word.size() == comm_columns && text.starts_with(' ') &&
                           word.size() < 5 && !trim_front(before).empty() && !before.ends_with("  ");
    // So is one that is too narrow for an id.
    const size_t name_size = trim_back(before).size();
    const bool is_narrow = is_padded && name_size != 0 &&
                           before.size() - name_size + word.size() < id_columns &&
                           before.size() + word.size() <= longest_comm && !is_blank(text.front());
    if (!ends_comm && !is_narrow && read_ids(word, found))
        text = before;
    found.comm = trim_front(trim_back(text));
}

// Without a time, only its padding or its neighbour tells a period from an id.
void read_thread_and_period(std::string_view text, bool is_padded, sample_line& found) {
    std::string_view before = text;
    const std::string_view word = take_last_word(before);
    const std::string_view earlier = trim_back(before);
    const size_t columns = before.size() - earlier.size() + word.size() + (earlier.empty() ? 1 : 0);
    sample_line ignored;
    const std::string_view previous = last_word(earlier);
    const bool follows_ids =
        read_cpu(previous, ignored) || (previous.find('/') != nowhere && read_ids(previous, ignored));
    if (columns >= period_columns || follows_ids)
        found.period = parse_number(word);
    read_thread(found.period ? before : text, is_padded || (found.period && columns == period_columns),
                found);
}

// A payload is free text, so what follows it has to look like a location in every way.
std::string_view location_after_payload(std::string_view text) {
    const size_t start = find_padded_address(text);
    if (start == nowhere)
        return {};
    const std::string_view last = last_location(text.substr(start));
    std::string_view symbol = last;
    take_word(symbol);
    symbol = trim_front(symbol);
    const bool is_one_name = !symbol.empty() && symbol.find_first_of(" =,") == nowhere;
    return ends_in_image(last) || is_one_name ? last : std::string_view();
}

// What follows the event. False if it is a location that is damaged.
bool read_tail(std::string_view text, sample_line& found) {
    text = text.empty() ? text : without_later_fields(text);
    if (text.empty())
        return true;
    std::string_view rest = text;
    const bool has_address = is_address(take_word(rest));
    if (has_address &&
        (text.size() - rest.size() >= address_columns || !is_tracepoint(found.event) || ends_in_image(text)))
        found.location = last_location(text);
    else if (found.event.empty() || is_tracepoint(found.event))
        found.location = location_after_payload(text);
    else if (const size_t start = find_padded_address(text); start != nowhere)
        found.location = last_location(text.substr(start)); // after a branch's flags, or a cgroup
    return !found.location.empty() || is_tracepoint(found.event) || text.starts_with("  /") ||
           (found.has_numbers() && !ends_in_image(text));
}

bool read_after_time(std::string_view text, sample_line& found) {
    if (trim_front(text).starts_with(record_mark) || trim_front(text).starts_with(deferred_mark)) {
        found.record = trim_front(text);
        return true;
    }
    std::string_view rest = text;
    std::string_view word = take_word(rest);
    if (is_decimal(word)) {
        const std::string_view next = first_word(rest);
        const bool is_padded_address = text.size() - rest.size() >= address_columns;
        if ((next.ends_with(':') && is_event_name(next) && (!is_padded_address || word.size() >= 16)) ||
            (!is_padded_address &&
             (next.empty() || is_address(next) || text.size() - rest.size() == period_columns))) {
            found.period = parse_number(word);
            if (!found.period)
                return false;
            text = rest;
            word = take_word(rest);
        }
    }
    if (word.size() > 1 && skip_last(word, ":")) {
        found.event = word;
        text = rest;
    }
    return read_tail(text, found);
}

// The next colon that ends a word.
size_t find_anchor(std::string_view line, size_t from) {
    size_t colon = line.find(':', from);
    while (colon != nowhere && colon + 1 < line.size() && !is_blank(line[colon + 1]))
        colon = line.find(':', colon + 1);
    return colon;
}

std::optional<sample_line> parse_around(std::string_view line, size_t anchor) {
    std::optional<sample_line> found(std::in_place);
    std::string_view before = line.substr(0, anchor);
    const std::string_view word = before.empty() || is_blank(before.back()) ? "" : take_last_word(before);
    found->time = parse_time(word);
    bool is_valid = false;
    if (found->time) {
        const size_t decimals = word.size() - word.find('.') - 1;
        const size_t columns = anchor - trim_back(before).size() + time_decimals - decimals;
        found->has_full_time = decimals >= time_decimals;
        is_valid = read_after_time(line.substr(anchor + 1), *found);
        // A time that fills its columns says nothing of the padding, but then a period may.
        const std::string_view period = line.substr(anchor + 1, period_columns);
        const bool has_padded_period = found->period && period.size() == period_columns &&
                                       period.starts_with("  ") && is_digit(period.back());
        read_thread(before,
                    found->has_full_time && columns >= time_columns &&
                        (has_padded_period || before.ends_with("  ")),
                    *found);
    } else if (is_event_name(word) && !line.substr(anchor).starts_with(":\t")) {
        found->event = word;
        read_thread_and_period(before, false, *found);
        is_valid = found->comm.size() <= longest_comm || found->has_numbers();
        is_valid = is_valid && read_tail(line.substr(anchor + 1), *found);
    }
    if (!is_valid)
        found.reset();
    return found;
}

// Whether to read a line around a later colon, because the one before is part of the comm.
bool is_better(const sample_line& later, const std::optional<sample_line>& earlier,
               std::string_view after_earlier) {
    if (later.comm.size() > longest_comm)
        return false;
    if (!earlier || later.has_full_time)
        return true;
    if (earlier->time)
        return !earlier->has_full_time && earlier->event.empty() && !later.event.empty();
    return !is_tracepoint(earlier->event) && find_padded_address(after_earlier) != 0;
}

} // namespace

bool is_tracepoint(std::string_view event) {
    const size_t colon = event.rfind(':');
    return colon != nowhere && event.find_first_not_of("ukhIGHpPSDWebR", colon + 1) != nowhere;
}

std::optional<sample_line> parse_sample_line(std::string_view line) {
    line = without_guest(line);
    size_t anchor = find_anchor(line, 0);
    std::optional<sample_line> found = anchor == nowhere ? std::nullopt : parse_around(line, anchor);

    // The colon may be part of the comm, as in "tmux: server" and "job 1.5: x".
    const size_t comm_end = line.size() - trim_front(line).size() + longest_comm;
    for (size_t chosen = anchor; anchor < comm_end && (anchor = find_anchor(line, anchor + 1)) != nowhere;)
        if (auto later = parse_around(line, anchor);
            later && is_better(*later, found, line.substr(chosen + 1))) {
            found = later;
            chosen = anchor;
        }
    if (found && found->time)
        return found;

    const size_t record = line.find(record_mark);
    const bool is_record =
        record != nowhere && (record == 0 || is_blank(line[record - 1])) &&
        (!found ||
         (!found->time && (found->event.data() >= line.data() + record || !is_tracepoint(found->event))));
    return is_record ? sample_line{.record = line.substr(record)} : found;
}

std::optional<sample_line> parse_bare_line(std::string_view line) {
    line = without_later_fields(without_guest(line));
    const size_t start = find_padded_address(line);
    if (start == nowhere)
        return std::nullopt;
    sample_line found{.location = last_location(line.substr(start))};
    read_thread_and_period(line.substr(0, start), false, found);
    return found.comm.size() <= longest_comm ? std::optional(found) : std::nullopt;
}

std::optional<sample_line> parse_title_line(std::string_view line) {
    line = without_guest(line);
    // Newer versions print the cgroup here.
    if (std::string_view before = line;
        take_last_word(before).starts_with('/') && (before == " " || before.ends_with("  ")))
        line = trim_back(before);
    sample_line found;
    // All that can follow the period is the location of -F +addr, which may stand in the first column.
    const size_t data = find_padded_address(line);
    const bool starts_with_data = line.size() >= comm_columns &&
                                  is_address(trim_front(line.substr(0, comm_columns))) &&
                                  (line.size() == comm_columns || line[comm_columns] == ' ');
    read_thread_and_period(line.substr(0, starts_with_data ? 0 : data), true, found);
    // Above a chain a comm is not indented, and a source line is.
    const bool is_valid =
        found.comm.size() <= longest_comm && (found.comm.empty() || !is_blank(line.front()));
    return is_valid ? std::optional(found) : std::nullopt;
}

} // namespace opsift::script
