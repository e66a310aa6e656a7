#include "libpp/read/text/lines.h"

#include "libutil++/strings.h"

namespace opsift::text {

void fail_at(std::string_view file, u64 line, std::string_view reason) {
    fail("{}:{}: {}", file, line, reason);
}

std::string quoted(std::string_view bytes) {
    constexpr size_t longest = 60;
    bytes = trim(bytes);
    return fmt::format("\"{}{}\"", printable_utf8(bytes.substr(0, longest)),
                       bytes.size() > longest ? "..." : "");
}

u64 first_content_line(std::string_view head) {
    line_cursor lines(without_bom(head));
    for (std::string_view line; lines.next(line);)
        if (!line.empty() && !line.starts_with('#'))
            return lines.count();
    return 0;
}

void check_line_endings(std::string_view file, std::string_view head) {
    head = trim(head);
    if (head.find('\n') == nowhere && head.find('\r') != nowhere)
        fail_at(file, 1, "lines end in CR alone; convert them to LF or CRLF");
}

bool is_hex_words(std::string_view line) {
    return std::ranges::all_of(line, [](char letter) { return is_hex_digit(letter) || is_blank(letter); });
}

std::vector<std::string_view> opening_lines(std::string_view head, bool (*is_content)(std::string_view)) {
    constexpr size_t enough = 50;
    std::vector<std::string_view> found;
    line_cursor lines(without_bom(head));
    for (std::string_view line; found.size() < enough && lines.next(line);) {
        if (line.find('\0') != nowhere)
            return found.size() > 1 ? found : std::vector<std::string_view>();
        if (!line.empty() && (!line.starts_with('#') || (is_content != nullptr && is_content(line))))
            found.push_back(line);
    }
    return found;
}

} // namespace opsift::text
