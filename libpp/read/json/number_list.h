// A JSON profile's arrays mean nothing until others have been read, which may come later. They are kept in
// about as many bytes as their text had, or fewer, and count towards the input's limit.
#pragma once

#include "libpp/read/common/size_limit.h"

#include <protozero/varint.hpp>

#include <bit>
#include <iterator>
#include <string>
#include <utility>

namespace opsift::json {

class entry_count {
public:
    explicit entry_count(size_limit limit) : limit_(std::move(limit)) {}

    // Throws once they are past the limit.
    void add(u64 more) { limit_.check(entries_ += more); }

private:
    size_limit limit_;
    u64 entries_ = 0;
};

class number_list {
public:
    void add(double value, entry_count& entries) {
        const size_t room = bytes_.capacity();
        if (value >= 0 && value < 0x1p53 && static_cast<double>(static_cast<i64>(value)) == value) {
            put(first_whole + static_cast<u64>(static_cast<i64>(value)));
        } else if (std::exchange(last_other_, value) == value) {
            put(same_other);
        } else {
            put(new_other);
            put(std::bit_cast<u64>(value));
        }
        ++size_;
        if (bytes_.capacity() != room) [[unlikely]]
            entries.add(room / 64);
    }

    size_t size() const { return size_; }

    // Borrows the list.
    class cursor {
    public:
        explicit cursor(const number_list& list) : at_(list.bytes_.data()), end_(at_ + list.bytes_.size()) {}

        double next() {
            const u64 code = protozero::decode_varint(&at_, end_);
            if (code >= first_whole)
                return static_cast<double>(static_cast<i64>(code - first_whole));
            if (code == new_other)
                last_other_ = std::bit_cast<double>(protozero::decode_varint(&at_, end_));
            return last_other_;
        }

    private:
        const char* at_;
        const char* end_;
        double last_other_ = 0;
    };

private:
    // Numbers that are not whole are mostly one sampler's one period.
    static constexpr u64 same_other = 0;
    static constexpr u64 new_other = 1;
    static constexpr u64 first_whole = 2;

    void put(u64 code) { protozero::write_varint(std::back_inserter(bytes_), code); }

    std::string bytes_;
    size_t size_ = 0;
    double last_other_ = 0;
};

} // namespace opsift::json
