// Taking a line of text apart. Blanks are spaces and tabs.
#pragma once

#include "libutil++/ids.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace opsift::text {

inline constexpr size_t nowhere = std::string_view::npos;

constexpr bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

constexpr bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

constexpr bool is_letter(char letter) {
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
}

// With this table, reading hexadecimal digits takes a third of from_chars' time.
inline constexpr u8 no_digit = 16;
inline constexpr std::array<u8, 256> hex_values = [] {
    std::array<u8, 256> values{};
    values.fill(no_digit);
    for (u8 value = 0; value < no_digit; ++value)
        values[static_cast<u8>("0123456789abcdef"[value])] =
            values[static_cast<u8>("0123456789ABCDEF"[value])] = value;
    return values;
}();

constexpr u8 hex_value(char letter) {
    return hex_values[static_cast<u8>(letter)];
}

constexpr bool is_hex_digit(char letter) {
    return hex_value(letter) != no_digit;
}

constexpr bool is_decimal(std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, [](char letter) { return is_digit(letter); });
}

constexpr std::string_view trim_front(std::string_view line) {
    while (!line.empty() && is_blank(line.front()))
        line.remove_prefix(1);
    return line;
}

constexpr std::string_view trim_back(std::string_view line) {
    while (!line.empty() && (is_blank(line.back()) || line.back() == '\r'))
        line.remove_suffix(1);
    return line;
}

// Removes the first word, and the blanks before it.
inline std::string_view take_word(std::string_view& line) {
    line = trim_front(line);
    size_t size = 0;
    // Symbols and paths are long: pass over eight letters at a time while none is a space or below.
    constexpr u64 ones = 0x0101010101010101;
    for (u64 letters = 0; size + sizeof letters <= line.size(); size += sizeof letters) {
        std::memcpy(&letters, line.data() + size, sizeof letters);
        if (((letters - (' ' + 1) * ones) & ~letters & 0x80 * ones) != 0)
            break;
    }
    while (size < line.size() && !is_blank(line[size]))
        ++size;
    const std::string_view word(line.data(), size);
    line.remove_prefix(size);
    return word;
}

// Removes the last word, and the blanks after it.
constexpr std::string_view take_last_word(std::string_view& line) {
    line = trim_back(line);
    const char* end = line.data() + line.size();
    while (!line.empty() && !is_blank(line.back()))
        line.remove_suffix(1);
    return {line.data() + line.size(), end};
}

inline std::string_view first_word(std::string_view line) {
    return take_word(line);
}

constexpr std::string_view last_word(std::string_view line) {
    return take_last_word(line);
}

// These remove `part` if it is there.
constexpr bool skip(std::string_view& line, std::string_view part) {
    const bool is_there = line.starts_with(part);
    line.remove_prefix(is_there ? part.size() : 0);
    return is_there;
}

constexpr bool skip_last(std::string_view& line, std::string_view part) {
    const bool is_there = line.ends_with(part);
    line.remove_suffix(is_there ? part.size() : 0);
    return is_there;
}

// What follows the first `marker`; empty if there is none.
constexpr std::string_view after(std::string_view line, std::string_view marker) {
    const size_t at = line.find(marker);
    return at == nowhere ? std::string_view() : line.substr(at + marker.size());
}

} // namespace opsift::text
