#include "libutil++/width.h"

#include "libutil++/strings.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

namespace opsift {
namespace {

struct glyph {
    size_t bytes = 1;
    size_t width = 1;
};

glyph first_glyph(std::string_view text) {
    if (text.starts_with("\033["))
        return {std::min(text.find('m'), text.size() - 1) + 1, 0};
    if (static_cast<u8>(text.front()) < 0x80)
        return {};
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = ::uselocale(utf8);
    wchar_t letter = 0;
    std::mbstate_t state{};
    const size_t bytes = std::mbrtowc(&letter, text.data(), text.size(), &state);
    const int width = ::wcwidth(letter);
    ::uselocale(before);
    return bytes > text.size() ? glyph{} : glyph{bytes, width < 0 ? 1 : static_cast<size_t>(width)};
}

} // namespace

size_t width_of(std::string_view line) {
    constexpr size_t tab_stop = 8;
    if (is_plain_ascii(line))
        return line.size();
    size_t width = 0;
    while (!line.empty()) {
        const glyph next = first_glyph(line);
        width += line.front() == '\t' ? tab_stop - width % tab_stop : next.width;
        line.remove_prefix(next.bytes);
    }
    return width;
}

std::string cut_middle(std::string_view text, size_t width) {
    size_t left = width_of(text);
    if (left <= width)
        return std::string(text);
    if (width == 0)
        return {};
    // The end gets more, as that is where a function or a file has its own name.
    size_t head_width = 0;
    std::string_view tail = text;
    for (glyph next = first_glyph(tail); head_width + next.width <= (width - 1) * 2 / 5;
         next = first_glyph(tail)) {
        head_width += next.width;
        tail.remove_prefix(next.bytes);
    }
    const std::string_view head = text.substr(0, text.size() - tail.size());
    left -= head_width;
    while (!tail.empty() && (head_width + 1 + left > width || first_glyph(tail).width == 0)) {
        const glyph next = first_glyph(tail);
        left -= next.width;
        tail.remove_prefix(next.bytes);
    }
    return std::string(head).append("…").append(tail);
}

} // namespace opsift
