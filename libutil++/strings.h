// Small operations on text. Names are bytes, in no particular encoding.
#pragma once

#include "libutil++/ids.h"

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// All of `text` as a number, with no sign for an unsigned type, no blanks and no "0x".
template <class T = u64>
std::optional<T> parse_number(std::string_view text, int base = 10) {
    T value{};
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return problem == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// The same in hex, with or without "0x".
template <class T = u64>
std::optional<T> parse_hex(std::string_view text) {
    return parse_number<T>(text.substr(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0), 16);
}

// All of `text` as a finite number that is not negative, such as 2.5.
std::optional<double> parse_decimal(std::string_view text);

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

// What follows the last slash.
inline std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

// Without blanks, tabs, CRs and newlines at either end.
std::string_view trim(std::string_view text);

// A name must not break its line, move the cursor or start an escape sequence. So tabs, CRs and newlines
// become blanks, and each byte of any other control character, those of 8-bit terminals too, becomes '?'.
void blot_out_controls(std::span<char> text);

// A copy that has had that done to it.
std::string on_one_line(std::string_view text);

// Without a UTF-8 byte order mark at the start.
std::string_view without_bom(std::string_view text);

// Returns what stands before the first `separator`, and removes both from `text`.
std::string_view take_until(std::string_view& text, char separator);

// Every field, the empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

// A list as users type it: split at commas, where `\,` is a comma and any other backslash stays.
std::vector<std::string> split_list(std::string_view text);

std::string join(std::span<const std::string> words, std::string_view separator);

// Two lower-case digits a byte.
std::string to_hex(std::string_view bytes);

// U+FFFD for each byte that is not UTF-8, each control character but tab, CR and LF, and U+FFFE and U+FFFF:
// what is left is text in XML, JSON and HTML alike.
std::string printable_utf8(std::string_view bytes);

// Whether all of it is printable ASCII, which no output has to clean.
bool is_plain_ascii(std::string_view bytes);

// With '_' for what an xs:Name may not hold.
std::string as_xml_name(std::string_view text);

} // namespace opsift
