// Bounds-checked reading of binary data in either byte order. Bytes are held as std::string_view.
#pragma once

#include "libutil++/error.h"
#include "libutil++/ids.h"

#include <bit>
#include <cstring>
#include <string_view>

namespace opsift {

template <class T>
constexpr T swap_bytes(T value) {
    if constexpr (sizeof(T) == 8)
        return static_cast<T>(__builtin_bswap64(static_cast<u64>(value)));
    else if constexpr (sizeof(T) == 4)
        return static_cast<T>(__builtin_bswap32(static_cast<u32>(value)));
    else if constexpr (sizeof(T) == 2)
        return static_cast<T>(__builtin_bswap16(static_cast<u16>(value)));
    else
        return value;
}

constexpr std::endian opposite(std::endian order) {
    return order == std::endian::little ? std::endian::big : std::endian::little;
}

// An integer at any alignment. For hot loops that have checked their bounds once.
template <class T>
T load(const char* at, std::endian order) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return order == std::endian::native ? value : swap_bytes(value);
}

// Thrown by byte_cursor, so that a reader can step over one short record.
class too_short : public error {
public:
    using error::error;
};

// Borrows its bytes and the file's name. `file_offset` is where the bytes lie in that file, for messages.
class byte_cursor {
public:
    byte_cursor(std::string_view bytes, std::endian order, std::string_view file_name, u64 file_offset = 0)
        : bytes_(bytes), order_(order), file_name_(file_name), file_offset_(file_offset) {}

    template <class T>
    T read() {
        return load<T>(take(sizeof(T)).data(), order_);
    }

    std::string_view take(u64 count) {
        if (count > left()) [[unlikely]]
            overrun(count);
        const std::string_view taken(bytes_.data() + at_, static_cast<size_t>(count));
        at_ += static_cast<size_t>(count);
        return taken;
    }

    // `count` items of `size` bytes, where the product may overflow.
    std::string_view take(u64 count, size_t size) {
        return take(size != 0 && count > left() / size ? ~u64{0} : count * size);
    }

    // A field of `count` bytes, up to its first NUL.
    std::string_view take_string(u64 count) {
        const std::string_view field = take(count);
        return field.substr(0, field.find('\0'));
    }

    void skip(u64 count) { take(count); }
    void seek(u64 position) {
        at_ = 0;
        skip(position);
    }

    size_t position() const { return at_; }
    size_t left() const { return bytes_.size() - at_; }
    std::string_view rest() const { return bytes_.substr(at_); }
    std::endian order() const { return order_; }

private:
    [[noreturn]] void overrun(u64 count) const {
        throw too_short(fmt::format("{}: offset {}: {} bytes are needed, but {} are left", file_name_,
                                    file_offset_ + at_, count, left()));
    }

    std::string_view bytes_;
    size_t at_ = 0;
    std::endian order_;
    std::string_view file_name_;
    u64 file_offset_;
};

} // namespace opsift
