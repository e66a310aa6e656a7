#include "libpp/read/printed/location.h"

#include "libpp/model/image.h"
#include "libpp/read/printed/later_fields.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

namespace opsift::script {
namespace {

using namespace text;

// Where the balanced parentheses open that end `text`, if they are a word of their own.
size_t find_last_parentheses(std::string_view text) {
    if (!text.ends_with(')'))
        return nowhere;
    size_t depth = 0;
    for (size_t at = text.size(); at-- > 0;) {
        depth += text[at] == ')' ? 1 : 0;
        if (text[at] == '(' && --depth == 0)
            return at == 0 || is_blank(text[at - 1]) ? at : nowhere;
    }
    return nowhere;
}

std::string_view without_offset(std::string_view name) {
    size_t digits = name.size();
    while (digits > 0 && is_hex_digit(name[digits - 1]))
        --digits;
    std::string_view before = name.substr(0, digits);
    return digits < name.size() && skip_last(before, "+0x") ? before : name;
}

// "mix.h:16"; other forms, and "??:0", say nothing.
void read_source_line(std::string_view text, location& found) {
    text = trim_front(without_later_fields(text));
    found.is_inlined = skip_last(text, " (inlined)");
    text = text.substr(0, text.find(" (discriminator "));
    const size_t colon = text.rfind(':');
    const u64 line = colon == nowhere ? 0 : parse_number(text.substr(colon + 1)).value_or(0);
    if (line != 0 && colon != 0 && !text.starts_with("??:")) {
        found.file = text.substr(0, colon);
        found.line = line;
    }
}

} // namespace

bool is_address(std::string_view word) {
    return !word.empty() && word.size() < address_columns &&
           std::ranges::all_of(word, [](char letter) { return is_hex_digit(letter); });
}

bool ends_in_image(std::string_view text) {
    const size_t open = find_last_parentheses(text);
    if (open == nowhere)
        return false;
    const std::string_view image = text.substr(open + 1);
    return image.starts_with('/') || image.starts_with('[') || image.starts_with("./") || image == "inlined)";
}

size_t find_image_end(std::string_view text) {
    const auto opens_image = [&](size_t at) {
        return at != 0 && (text.substr(at - 1, 3) == " (/" || text.substr(at - 1, 3) == " ([");
    };
    size_t open = text.find('(');
    while (open != nowhere && !opens_image(open))
        open = text.find('(', open + 1);
    size_t depth = 0;
    for (size_t at = open; at < text.size(); ++at) {
        depth += text[at] == '(' ? 1 : 0;
        if (text[at] == ')' && --depth == 0)
            return at + 1;
    }
    return nowhere;
}

bool is_source_line(std::string_view line) {
    if (!line.starts_with("  ") || line.size() == 2 || is_blank(line[2]))
        return false;
    line = without_later_fields(line);
    skip_last(line, " (inlined)");
    line = line.substr(0, line.find(" (discriminator "));
    const bool has_address = skip_last(line, "]");
    const size_t mark = line.rfind(has_address ? '[' : ':');
    return mark != nowhere && is_address(line.substr(mark + 1)) && find_padded_address(line) == nowhere;
}

size_t find_padded_address(std::string_view text) {
    for (std::string_view rest = text; rest.size() >= address_columns;) {
        const size_t before = rest.size();
        if (is_address(take_word(rest)) && before - rest.size() >= address_columns)
            return text.size() - before;
    }
    return nowhere;
}

std::string_view last_location(std::string_view text) {
    std::string_view last = text;
    std::string_view previous = take_word(text);
    while (!text.empty()) {
        const std::string_view candidate = text;
        const std::string_view word = take_word(text);
        if (word == "=>" && is_address(first_word(text)) && find_padded_address(text) == 0) {
            last = last.substr(0, last.size() - candidate.size());
            break;
        }
        if (is_address(word)) {
            const size_t columns = candidate.size() - text.size();
            const bool follows_image = previous.ends_with(')') && ends_in_image(previous);
            // Otherwise the number ends a name.
            const bool stands_as_location =
                is_address(previous) || follows_image || columns > word.size() + 1 ||
                word.starts_with("ffff") ||
                (!text.empty() && (!text.starts_with(" (") || text.starts_with(" (anonymous namespace)")));
            last = (follows_image ? !text.empty() : columns >= address_columns) && stands_as_location
                       ? candidate
                       : last;
        }
        previous = word;
    }
    // What follows an image is some other field.
    return last.ends_with(')') ? last : last.substr(0, find_image_end(last));
}

location parse_location(std::string_view text) {
    location found;
    if (const size_t end = text.find('\n'); end != nowhere) {
        read_source_line(text.substr(text.rfind('\n') + 1), found);
        text = trim_back(text.substr(0, end));
    }
    found.address = parse_number(take_word(text), 16).value_or(0);
    if (const size_t open = find_last_parentheses(text); open != nowhere) {
        const std::string_view image = without_offset(text.substr(open + 1, text.size() - open - 2));
        text = trim_back(text.substr(0, open));
        if (image == "inlined")
            found.is_inlined = true;
        else
            found.image = image == "[kernel.kallsyms]" ? kallsyms_image : image;
    }
    text = without_offset(trim_front(text));
    // Without -F +ip, what looks like a location is the number and the text of -F +data_src.
    if (text.starts_with("|OP "))
        text = {};
    found.has_symbol = !text.empty();
    found.symbol = text == "[unknown]" ? std::string_view() : text;
    return found;
}

} // namespace opsift::script
