// Remembers what was made of a piece of text without keeping the text: comparing with a kept copy costs a
// cache miss for every 64 bytes. With 128 bits, two texts that share a digest are far less likely than an
// error in the machine's memory.
#pragma once

#include "libutil++/hash.h"
#include "libutil++/ids.h"

#include <absl/numeric/int128.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace opsift::text {

struct digest {
    u64 first = 0;
    u64 second = 0;

    // Two Feistel rounds, which lose nothing of what came before.
    digest with(u64 one, u64 other) const {
        const u64 left = first ^ one;
        const u64 right = second ^ other ^ scramble(left, 0x9e3779b97f4a7c15);
        return {left ^ scramble(right, 0xd6e8feb86659fd93), right};
    }

    static u64 scramble(u64 word, u64 factor) {
        const absl::uint128 product = absl::uint128(word ^ factor) * factor;
        return absl::Uint128High64(product) ^ absl::Uint128Low64(product);
    }

    bool operator==(const digest&) const = default;
};

inline digest digest_of(std::string_view text) {
    constexpr size_t block = 32;
    // Two lanes, so that the multiplications overlap.
    digest front = digest().with(text.size(), 0);
    digest back;
    const auto take = [&](const char* bytes) {
        const auto word = [&](size_t index) {
            u64 value = 0;
            std::memcpy(&value, bytes + 8 * index, 8);
            return value;
        };
        front = front.with(word(0), word(1));
        back = back.with(word(2), word(3));
    };
    std::array<char, block> padded{};
    if (text.size() < block) {
        text.copy(padded.data(), block);
        text = {padded.data(), block};
    }
    // The last block overlaps the one before it.
    for (size_t at = 0; at < text.size(); at += block)
        take(text.data() + std::min(at, text.size() - block));
    back = back.with(0, 0);
    return front.with(back.first, back.second);
}

// Forgets everything when it is full: code without frame pointers yields no end of different frames.
template <class Value>
class digest_memo {
public:
    static constexpr size_t capacity = 400'000;

    void prefetch(const digest& key) const { known_.prefetch(key); }

    template <class Make>
    Value get(const digest& key, Make make) {
        if (const auto found = known_.find(key); found != known_.end())
            return found->second;
        if (known_.size() == capacity)
            known_.clear();
        return known_.emplace(key, make()).first->second;
    }

private:
    hash_map<digest, Value, hash_bytes> known_;
};

} // namespace opsift::text
