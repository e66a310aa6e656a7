#include "libutil++/strings.h"

#include <libxml/chvalid.h>
#include <libxml/xmlstring.h>

#include <algorithm>
#include <cmath>

namespace opsift {

std::optional<double> parse_decimal(std::string_view text) {
    double value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_whole = problem == std::errc() && end == text.data() + text.size();
    return is_whole && value >= 0 && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

std::string on_one_line(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    return line;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view without_bom(std::string_view text) {
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> fields(1 + std::ranges::count(text, separator));
    for (std::string_view& field : fields)
        field = take_until(text, separator);
    return fields;
}

std::vector<std::string> split_list(std::string_view text) {
    std::vector<std::string> items(text.empty() ? 0 : 1);
    for (size_t at = 0; at < text.size(); ++at) {
        if (text.substr(at).starts_with("\\,"))
            items.back() += text[++at];
        else if (text[at] == ',')
            items.emplace_back();
        else
            items.back() += text[at];
    }
    return items;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
    std::string text;
    for (const std::string& word : words)
        text.append(&word == words.data() ? "" : separator).append(word);
    return text;
}

std::string to_hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned char byte : bytes)
        text.append({digits[byte >> 4], digits[byte & 15]});
    return text;
}

std::string printable_utf8(std::string_view bytes) {
    if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte >= 0x20 && byte < 0x80; }))
        return std::string(bytes);
    // libxml2's decoder lets through overlong forms, and sequences that start with a continuation byte.
    constexpr int least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    std::string text;
    while (!bytes.empty()) {
        int length = static_cast<int>(std::min<size_t>(bytes.size(), 4));
        const int code = xmlGetUTF8Char(reinterpret_cast<const unsigned char*>(bytes.data()), &length);
        const bool is_text = (bytes[0] & 0xc0) != 0x80 && code >= least_of_length[length] && xmlIsCharQ(code);
        text += is_text ? bytes.substr(0, length) : "\xef\xbf\xbd";
        bytes.remove_prefix(is_text ? length : 1);
    }
    return text;
}

} // namespace opsift
