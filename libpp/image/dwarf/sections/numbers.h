// DWARF's numbers of varying width.
#pragma once

#include "libutil++/byte_cursor.h"

namespace opsift {

// Bits beyond 64 are dropped.
template <bool IsSigned>
inline u64 read_leb128(byte_cursor& in) {
    u64 value = 0;
    for (u64 shift = 0;;) {
        const auto byte = in.read<u8>();
        if (shift < 64)
            value |= u64{byte & 0x7fU} << shift;
        shift += 7;
        if (byte < 0x80)
            return IsSigned && shift < 64 && (byte & 0x40) != 0 ? value | ~u64{0} << shift : value;
    }
}

inline u64 read_uleb(byte_cursor& in) {
    return read_leb128<false>(in);
}

// In two's complement, so that adding it wraps.
inline u64 read_sleb(byte_cursor& in) {
    return read_leb128<true>(in);
}

// An address or a section offset: 8 bytes if `size` says so, else 4.
inline u64 read_word(byte_cursor& in, u64 size) {
    return size == 8 ? in.read<u64>() : in.read<u32>();
}

inline std::string_view read_string(byte_cursor& in) {
    const std::string_view text = in.take(in.rest().find('\0'));
    in.skip(1);
    return text;
}

} // namespace opsift
