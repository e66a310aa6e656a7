#include "libpp/format/common/screen.h"

#include "libutil++/width.h"

#include <algorithm>

namespace opsift {

namespace {

constexpr size_t least_room = 8;

} // namespace

size_t screen::room_after(std::string_view text, size_t spare) const {
    if (columns == 0)
        return std::string_view::npos;
    const size_t used = width_of(text.substr(text.rfind('\n') + 1)) + spare;
    // A row that wraps anyway may as well be legible.
    return used + least_room <= columns ? columns - used : std::max(columns / 2, least_room);
}

void screen::narrow(std::span<size_t* const> widths, size_t used, size_t last) const {
    const size_t room = columns - std::min(columns, used);
    const size_t share = room - std::min(last, room * 2 / (widths.size() + 2));
    const auto width = [](const size_t* each) { return *each; };
    size_t sum = 0;
    for (size_t* each : widths)
        sum += * each = std::min(*each, std::max(columns, least_room));
    for (; sum > share && *std::ranges::max(widths, {}, width) > least_room; --sum)
        --*std::ranges::max(widths, {}, width);
}

std::string screen::fit_symbol(std::string_view name, size_t room) const {
    std::string line = on_one_line(name);
    return !fits_rows() || width_of(line) <= room ? line : fit(compact(name), room);
}

std::string screen::fit(std::string_view text, size_t room) const {
    return columns == 0 ? on_one_line(text) : cut_middle(on_one_line(text), room);
}

void screen::write_symbol(text_buffer& text, std::string_view name, size_t spare) const {
    if (fits_rows())
        text << fit_symbol(name, room_after(text.view(), spare));
    else
        text.name(name);
}

std::string screen::wrap(std::string_view text) const {
    std::string lines(text);
    size_t start = 0;
    size_t blank = 0; // the last one, if it is past `start`
    for (size_t at = 0; columns != 0 && at <= lines.size(); ++at) {
        if (at < lines.size() && lines[at] != ' ' && lines[at] != '\n')
            continue;
        if (blank > start && width_of(std::string_view(lines).substr(start, at - start)) > columns) {
            lines[blank] = '\n';
            start = blank + 1;
        }
        blank = at;
        start = at < lines.size() && lines[at] == '\n' ? at + 1 : start;
    }
    return lines;
}

std::string screen::paint(std::string_view text, tone shade) const {
    constexpr std::string_view codes[] = {"", "1", "31", "32", "33"};
    if (!has_colour || shade == tone::plain)
        return std::string(text);
    return std::string("\033[").append(codes[static_cast<size_t>(shade)]).append("m").append(text) + "\033[m";
}

std::string screen::paint_share(std::string_view text, double percent) const {
    return paint(text, percent >= 20 ? tone::bad : percent >= 5 ? tone::strong : tone::plain);
}

} // namespace opsift
