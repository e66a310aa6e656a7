#include "libpp/read/jfr/encoding.h"

#include <algorithm>

namespace opsift::jfr {
namespace {

void append_utf8(u32 code, std::string& text) {
    const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr u32 marks[] = {0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(marks[more] | code >> 6 * more);
    for (unsigned left = more; left-- > 0;)
        text += static_cast<char>(0x80 | (code >> 6 * left & 0x3f));
}

void append_utf16(u32 unit, u32 before, std::string& text) {
    if (before >> 10 == 0x36 && unit >> 10 == 0x37) {
        text.resize(text.size() - 3); // the first half of the pair
        unit = 0x10000 + ((before & 0x3ff) << 10 | (unit & 0x3ff));
    }
    append_utf8(unit, text);
}

} // namespace

// The JDK's own arithmetic, so that the last digit agrees with what it prints.
u64 chunk_clock::nanoseconds(u64 ticks) const {
    const double span = static_cast<double>(ticks) / (static_cast<double>(ticks_a_second) / 1e9);
    return static_cast<u64>(std::min(span, static_cast<double>(longest)));
}

u64 chunk_clock::time_at(u64 ticks) const {
    return static_cast<i64>(ticks - start_ticks) >= 0
               ? start_ns + nanoseconds(ticks - start_ticks)
               : start_ns - std::min(start_ns, nanoseconds(start_ticks - ticks));
}

size_t cursor::count() {
    const u64 given = number();
    if (given > left())
        refuse(fmt::format("a count of {} is more than the {} bytes that are left", given, left()));
    return static_cast<size_t>(given);
}

std::optional<u64> cursor::string(std::string* text) {
    const auto tag = static_cast<string_tag>(fixed<u8>());
    if (tag > string_tag::latin1)
        refuse(fmt::format("a string has the unknown encoding {}", static_cast<unsigned>(tag)));
    if (tag == string_tag::pooled)
        return number();
    const size_t size = tag < string_tag::pooled ? 0 : count();
    if (tag == string_tag::utf8) {
        const std::string_view bytes = bytes_.take(size);
        if (text != nullptr)
            *text += bytes;
        return std::nullopt;
    }
    u32 before = 0;
    for (size_t at = 0; at < size; ++at) {
        const u32 unit = tag == string_tag::latin1 ? fixed<u8>() : static_cast<u16>(number());
        if (text != nullptr)
            append_utf16(unit, before, *text);
        before = unit;
    }
    return std::nullopt;
}

void cursor::refuse(std::string_view reason) const {
    fail("{}: offset {}: cannot read the JFR recording: {}", file_name_, file_offset_ + position(), reason);
}

} // namespace opsift::jfr
