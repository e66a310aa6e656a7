// How Java Flight Recorder spells numbers, strings and the header of a chunk.
#pragma once

#include "libutil++/byte_cursor.h"

#include <optional>
#include <string>
#include <string_view>

namespace opsift::jfr {

inline constexpr std::string_view magic{"FLR\0", 4};
inline constexpr size_t header_size = 68;

// The two types of event that have the same id in every recording.
inline constexpr u64 metadata_id = 0;
inline constexpr u64 pools_id = 1;

enum class string_tag : u8 { null, empty, pooled, utf8, utf16, latin1 };

struct chunk_clock {
    u64 start_ns = 0;
    u64 duration_ns = 0;
    u64 start_ticks = 0;
    u64 ticks_a_second = 1'000'000'000;

    // No time or span is longer, so that three add up without overflow.
    static constexpr u64 longest = u64{1} << 62;

    u64 nanoseconds(u64 ticks) const;
    u64 time_at(u64 ticks) const;
};

// Borrows the bytes of a chunk and the file's name. Positions count from the start of the chunk.
class cursor {
public:
    cursor(std::string_view chunk, std::string_view file_name, u64 file_offset)
        : bytes_(chunk, std::endian::big, file_name, file_offset), chunk_(chunk), file_name_(file_name),
          file_offset_(file_offset) {}

    // Of the bytes between those positions.
    cursor part(size_t from, size_t to) const {
        cursor made(chunk_.substr(0, to), file_name_, file_offset_);
        made.bytes_.seek(from);
        return made;
    }

    template <class T>
    T fixed() {
        return bytes_.read<T>();
    }

    // Seven bits a byte, the lowest first; a ninth byte has eight.
    u64 number() {
        u64 sum = 0;
        for (unsigned shift = 0; shift < 56; shift += 7) {
            const u64 next = fixed<u8>();
            sum |= (next & 0x7f) << shift;
            if (next < 0x80)
                return sum;
        }
        return sum | u64{fixed<u8>()} << 56;
    }

    // Of things that follow, each of which takes a byte at least.
    size_t count();

    // Appends a string to `text` as UTF-8, or passes over it if that is null. Of a string that lies in a pool
    // it only returns the key.
    std::optional<u64> string(std::string* text);

    size_t position() const { return bytes_.position(); }
    size_t left() const { return bytes_.left(); }

    // Throws, with the file and the offset.
    [[noreturn]] void refuse(std::string_view reason) const;

private:
    byte_cursor bytes_;
    std::string_view chunk_;
    std::string_view file_name_;
    u64 file_offset_;
};

} // namespace opsift::jfr
