#include "libpp/read/script/layout.h"

#include "libpp/read/printed/later_fields.h"
#include "libpp/read/printed/location.h"
#include "libpp/read/script/perf_messages.h"
#include "libpp/read/text/lines.h"

#include <utility>

namespace opsift::script {
namespace {

using namespace text;

// Words such as "a" and "bad" are hexadecimal too.
bool is_frame(std::string_view line) {
    const std::string_view word = first_word(line);
    return is_address(word) &&
           (is_blank(line.front()) || line.ends_with(')') || std::ranges::any_of(word, is_digit));
}

// A JIT's symbol may have a word that ends in a colon, and a comm such as "dd" passes for an address.
bool is_sample(std::string_view line, layout_kind kind, const sample_line& fields) {
    if (kind != layout_kind::timed && kind != layout_kind::untimed)
        return false;
    if (fields.time)
        return true;
    if (kind == layout_kind::timed)
        return fields.has_numbers() && !is_frame(line);
    return !is_frame(line) || !ends_in_image(line) || find_padded_address(fields.location) == 0 ||
           (!fields.location.empty() && fields.has_numbers());
}

// -F +metric starts a line as it does a sample's.
bool is_metric(std::string_view line, const sample_line& fields) {
    return fields.event == "metric" && line.find("\tmetric:") != nowhere;
}

// Nothing if the line has neither a time nor an event, or only seems to.
std::optional<line_kind> classify_by_fields(std::string_view line, layout_kind kind, sample_line& fields) {
    const std::optional<sample_line> parsed = parse_sample_line(line);
    if (!parsed)
        return std::nullopt;
    fields = *parsed;
    if (!fields.record.empty())
        return line_kind::record;
    if (is_metric(line, fields))
        return line_kind::addition;
    if (is_sample(line, kind, fields) && (fields.time || !(is_later_fields(line) || is_source_line(line))))
        return line_kind::sample;
    return std::nullopt;
}

// For the layouts that have neither a time nor an event.
std::optional<sample_line> parse_plain_start(std::string_view line, layout_kind kind) {
    if (kind == layout_kind::titled && !line.starts_with('\t'))
        return parse_title_line(line);
    if (kind != layout_kind::bare)
        return std::nullopt;
    const std::optional<sample_line> bare = parse_bare_line(line);
    return bare || !is_frame(line) ? bare
                                   : sample_line{.location = last_location(without_later_fields(line))};
}

// Text can be cut before a line that starts a sample or a record, or is an error wherever it stands.
bool can_start_chunk(std::string_view line, std::string_view before, layout_kind kind) {
    sample_line fields;
    const line_kind found = classify(line, kind, fields);
    const bool is_start =
        found == line_kind::sample || found == line_kind::record || found == line_kind::unknown ||
        (found == line_kind::blank && kind == layout_kind::bare_chains) ||
        (found == line_kind::trailer && kind == layout_kind::titled && take_last_line(before).empty());
    return is_start && !ends_in_message(line);
}

// What comes after one of perf's messages may be the rest of a line or of a call chain.
bool follows_message(std::string_view before) {
    const std::string_view last = take_last_line(before);
    return ends_in_message(last.empty() ? take_last_line(before) : last);
}

bool is_padded_location(std::string_view line) {
    std::string_view rest = line;
    return is_address(take_word(rest)) && line.size() - rest.size() == address_columns;
}

// Text without times, whose first lines with a sample are `first` and `second`.
layout_kind untimed_layout(std::string_view first, std::string_view second, bool has_gap) {
    const bool has_title = !first.starts_with('\t') && second.starts_with('\t') && is_padded_location(second);
    if (is_padded_location(first) && !has_title)
        return first.starts_with('\t') ? layout_kind::bare_chains : layout_kind::bare;
    sample_line fields;
    if (classify(first, layout_kind::untimed, fields) == line_kind::sample)
        return layout_kind::untimed;
    if (has_title)
        return layout_kind::titled;
    const std::optional<sample_line> bare = parse_bare_line(first);
    if (bare && (bare->has_numbers() || !bare->comm.empty()))
        return layout_kind::bare;
    if (is_frame(first))
        return has_gap || first.starts_with('\t') ? layout_kind::bare_chains : layout_kind::bare;
    return layout_kind::untimed;
}

} // namespace

bool is_plain_frame(std::string_view line) {
    if (line.size() <= address_columns || line[0] != '\t' || line[address_columns] != ' ')
        return false;
    // Without branches, so that the compiler tests all the columns at once.
    u8 misfits = 0;
    for (size_t at = 1; at < address_columns; ++at) {
        const auto letter = static_cast<u8>(line[at]);
        misfits |= static_cast<u8>(letter != ' ') & static_cast<u8>(static_cast<u8>(letter - '0') > 9) &
                   static_cast<u8>(static_cast<u8>(letter - 'a') > 5);
    }
    return misfits == 0 && line[address_columns - 1] != ' ';
}

bool is_sample_with_hash(std::string_view line) {
    const std::optional<sample_line> fields = parse_sample_line(line);
    if (!fields || fields->comm.size() > longest_comm)
        return false;
    if (is_plain_comment(line))
        return fields->has_full_time;
    return fields->has_numbers() || !fields->record.empty() ||
           (line.ends_with(':') && fields->comm.starts_with('#'));
}

line_kind classify(std::string_view line, layout_kind kind, sample_line& fields) {
    if (line.empty())
        return line_kind::blank;
    if (line.starts_with('#') &&
        (kind == layout_kind::titled ? is_plain_comment(line) : !is_sample_with_hash(line)))
        return line_kind::comment;
    if (is_plain_frame(line) && kind != layout_kind::bare)
        return line_kind::frame;
    if (is_added_line(line))
        return line_kind::addition;
    if (const std::optional<line_kind> found = classify_by_fields(line, kind, fields))
        return *found;
    if (is_later_fields(line))
        return line_kind::trailer;
    if (is_source_line(line))
        return line_kind::source;
    if (const std::optional<sample_line> start = parse_plain_start(line, kind)) {
        fields = *start;
        return line_kind::sample;
    }
    if (!is_blank(line.front()) && has_branches(line))
        return line_kind::trailer;
    if (is_frame(line))
        return line_kind::frame;
    if (line.starts_with("  ") && !is_blank(line[2]))
        return line_kind::source;
    return is_blank(line.front()) ? line_kind::indented : line_kind::unknown;
}

std::optional<layout> find_layout(std::string_view lines) {
    // Enough to look past a stray line, which is then reported as such.
    constexpr size_t enough = 50;
    std::string_view first;
    std::string_view second;
    size_t seen = 0;
    bool has_gap = false;
    line_kind previous = line_kind::comment;
    std::string_view last_comment;
    line_cursor cursor(lines);
    for (std::string_view line; seen < enough && cursor.next(line);) {
        if (ends_in_message(line))
            continue;
        sample_line fields;
        const line_kind kind = classify(line, layout_kind::timed, fields);
        // Only the frames below it show that "#1 worker" is a title.
        if (seen == 0 && kind == line_kind::frame && previous == line_kind::comment &&
            !last_comment.empty() && !is_plain_comment(last_comment))
            return layout{layout_kind::titled};
        last_comment = kind == line_kind::comment ? line : last_comment;
        if (kind == line_kind::sample && fields.time)
            return layout{layout_kind::timed, *fields.time};
        if (kind == line_kind::indented && previous == line_kind::record)
            continue;
        if (kind != line_kind::blank && kind != line_kind::comment && kind != line_kind::record) {
            has_gap |= seen != 0 && previous == line_kind::blank;
            first = seen == 0 ? line : first;
            second = seen++ == 1 ? line : second;
        }
        previous = kind;
    }
    return seen == 0 ? std::nullopt : std::optional(layout{untimed_layout(first, second, has_gap)});
}

size_t whole_samples(std::string_view lines, layout_kind kind) {
    for (bool is_first = true; !lines.empty();) {
        const std::string_view line = take_last_line(lines);
        if (can_start_chunk(line, lines, kind) && !(std::exchange(is_first, false) && follows_message(lines)))
            break;
    }
    return lines.size();
}

} // namespace opsift::script
