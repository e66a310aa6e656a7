// Text in a CSV file.
#pragma once

#include "libutil++/strings.h"
#include "libutil++/text_buffer.h"

namespace opsift {

// Valid UTF-8, quoted if need be, and with an apostrophe before what a spreadsheet would run as a formula.
inline void write_csv_text(text_buffer& text, std::string_view cell) {
    std::string cleaned;
    if (!is_plain_ascii(cell))
        cell = cleaned = printable_utf8(cell);
    const bool is_quoted = std::ranges::any_of(
        cell, [](char letter) { return letter == ',' || letter == '"' || letter == '\n' || letter == '\r'; });
    if (is_quoted)
        text << '"';
    if (!cell.empty() && std::string_view("=+-@\t\r").find(cell.front()) != std::string_view::npos)
        text << '\'';
    for (size_t quote = 0; is_quoted && (quote = cell.find('"')) != std::string_view::npos;
         cell.remove_prefix(quote + 1))
        text << cell.substr(0, quote + 1) << '"';
    text << cell;
    if (is_quoted)
        text << '"';
}

} // namespace opsift
