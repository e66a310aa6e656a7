#include "libutil++/strings.h"

#include "libutil++/libxml.h"
#include "libutil++/words.h"

#include <fmt/ranges.h>
#include <libxml/chvalid.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace opsift {
namespace {

struct character {
    int code = 0; // for a byte that is not UTF-8, that byte
    size_t length = 1;
    bool is_utf8 = false;

    bool is_control() const { return code < ' ' || (code >= 0x7f && code < 0xa0); }
    bool is_white_space() const { return code == '\t' || code == '\n' || code == '\r'; }
};

character first_character(std::string_view bytes) {
    rapidjson::MemoryStream stream(bytes.data(), bytes.size());
    unsigned code = 0;
    if (!rapidjson::UTF8<>::Decode(stream, &code))
        return {static_cast<unsigned char>(bytes[0])};
    return {static_cast<int>(code), stream.Tell(), true};
}

bool fits_xml_name(std::string_view letter, bool is_first) {
    if (const char only = letter.front(); letter.size() == 1)
        return text::is_letter(only) || only == '_' || only == ':' ||
               (!is_first && (text::is_digit(only) || only == '-' || only == '.'));
    const std::string name = (is_first ? "" : "_") + std::string(letter);
    return LIBXML(xmlValidateName)(reinterpret_cast<const xmlChar*>(name.c_str()), 0) == 0;
}

} // namespace

std::optional<double> parse_decimal(std::string_view text) {
    double value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_whole = problem == std::errc() && end == text.data() + text.size();
    return is_whole && value >= 0 && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

void blot_out_controls(std::span<char> text) {
    if (is_plain_ascii({text.data(), text.size()}))
        return;
    while (!text.empty()) {
        const character next = first_character({text.data(), text.size()});
        if (next.is_control())
            std::ranges::fill(text.first(next.length), next.is_white_space() ? ' ' : '?');
        text = text.subspan(next.length);
    }
}

std::string on_one_line(std::string_view text) {
    std::string line(text);
    blot_out_controls(line);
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
    return fmt::format("{}", fmt::join(words, separator));
}

std::string to_hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned char byte : bytes)
        text.append({digits[byte >> 4], digits[byte & 15]});
    return text;
}

std::string printable_utf8(std::string_view bytes) {
    if (is_plain_ascii(bytes))
        return std::string(bytes);
    std::string text;
    while (!bytes.empty()) {
        const character next = first_character(bytes);
        const bool is_text =
            next.is_utf8 && xmlIsCharQ(next.code) && (!next.is_control() || next.is_white_space());
        text += is_text ? bytes.substr(0, next.length) : "\xef\xbf\xbd";
        bytes.remove_prefix(next.length);
    }
    return text;
}

// Eight bytes at a time, as every name of a report comes through here. Taking a blank away sets the top bit
// of a control byte, and adding 1 that of DEL.
bool is_plain_ascii(std::string_view bytes) {
    constexpr u64 ones = 0x0101010101010101;
    if (bytes.size() < sizeof(u64))
        return std::ranges::all_of(bytes, [](unsigned char byte) { return byte >= ' ' && byte <= '~'; });
    u64 flags = 0;
    for (size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
        u64 word = 0;
        std::memcpy(&word, bytes.data() + std::min(at, bytes.size() - sizeof word), sizeof word);
        flags |= word | (word - ' ' * ones) | (word + ones);
    }
    return (flags & 0x80 * ones) == 0;
}

std::string as_xml_name(std::string_view text) {
    std::string name;
    while (!text.empty()) {
        const character next = first_character(text);
        const std::string_view letter = text.substr(0, next.length);
        const bool fits = next.is_utf8 && !next.is_control() && fits_xml_name(letter, name.empty());
        name += fits ? letter : "_";
        text.remove_prefix(next.length);
    }
    return name.empty() ? "_" : name;
}

} // namespace opsift
