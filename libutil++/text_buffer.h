// Text under construction. Unlike std::string's, its appends are inlined: reports have millions of cells.
#pragma once

#include "libutil++/ids.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>
#include <string_view>

namespace opsift {

class text_buffer {
public:
    text_buffer& operator<<(std::string_view text) {
        std::copy_n(text.data(), text.size(), room(text.size()));
        size_ += text.size();
        return *this;
    }

    text_buffer& operator<<(char letter) {
        *room(1) = letter;
        ++size_;
        return *this;
    }

    // Text from a profile or a binary, whose control characters are blotted out.
    text_buffer& name(std::string_view text) {
        *this << text;
        blot_out_controls({bytes_.get() + size_ - text.size(), text.size()});
        return *this;
    }

    void fill(size_t count, char letter = ' ') {
        // Padding is short, and a constant size needs no call.
        constexpr size_t usual = 32;
        if (count <= usual)
            std::fill_n(room(usual), usual, letter);
        else
            fill_long(count, letter);
        size_ += count;
    }

    void decimal(u64 value) {
        constexpr size_t most = 20;
        char* at = room(most);
        size_ += static_cast<size_t>(std::to_chars(at, at + most, value).ptr - at);
    }

    // Lower case, with zeros in front up to `least_digits`.
    void hex(u64 value, size_t least_digits = 1) {
        const size_t digits = std::max<size_t>(least_digits, (67 - __builtin_clzll(value | 1)) / 4);
        char* at = room(digits);
        for (size_t place = digits; place-- > 0; value >>= 4)
            at[place] = "0123456789abcdef"[value & 15];
        size_ += digits;
    }

    // Puts spaces in front of what was appended since size() was `start`, to make it `width` bytes.
    void align_right(size_t start, size_t width) {
        const size_t used = size_ - start;
        if (used >= width)
            return;
        fill(width - used);
        std::rotate(bytes_.get() + start, bytes_.get() + start + used, bytes_.get() + size_);
    }

    size_t size() const { return size_; }
    std::string_view view() const { return {bytes_.get(), size_}; }
    void truncate(size_t size) { size_ = size; }
    void clear() { size_ = 0; }

private:
    char* room(size_t count) {
        if (capacity_ - size_ < count) [[unlikely]]
            grow(count);
        return bytes_.get() + size_;
    }

    [[gnu::noinline]] void fill_long(size_t count, char letter) { std::fill_n(room(count), count, letter); }

    [[gnu::noinline]] void grow(size_t count) {
        capacity_ = std::max({2 * capacity_, size_ + count, size_t{256}});
        auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
        std::copy_n(bytes_.get(), size_, larger.get());
        bytes_ = std::move(larger);
    }

    std::unique_ptr<char[]> bytes_;
    size_t size_ = 0;
    size_t capacity_ = 0;
};

} // namespace opsift
