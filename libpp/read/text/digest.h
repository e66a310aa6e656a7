// Remembers what was made of a piece of text without keeping the text: comparing with a kept copy costs a
// cache miss for every 64 bytes. With 128 bits, two texts that share a digest are far less likely than an
// error in the machine's memory.
#pragma once

#include "libutil++/hash.h"
#include "libutil++/ids.h"

#include <absl/numeric/int128.h>

#include <array>
#include <cstring>
#include <string_view>

namespace opsift::text {

class digest {
public:
    explicit digest(std::string_view text) : first_(text.size()) {
        // Two lanes, so that the multiplications overlap.
        digest other;
        std::array<u64, 4> words{};
        const auto take = [&](const char* from, size_t size) {
            std::memcpy(words.data(), from, size);
            mix(words[0], words[1]);
            other.mix(words[2], words[3]);
        };
        mix(0, 0);
        for (size_t at = 0; at + sizeof words < text.size(); at += sizeof words)
            take(text.data() + at, sizeof words);
        if (text.size() >= sizeof words)
            take(text.data() + text.size() - sizeof words, sizeof words);
        else if (!text.empty())
            take(text.data(), text.size());
        other.mix(0, 0);
        mix(other.first_, other.second_);
    }

    bool operator==(const digest&) const = default;

    struct hash {
        size_t operator()(const digest& of) const { return static_cast<size_t>(of.first_); }
    };

private:
    digest() = default;

    static u64 scramble(u64 word, u64 factor) {
        const absl::uint128 product = absl::uint128(word ^ factor) * factor;
        return absl::Uint128High64(product) ^ absl::Uint128Low64(product);
    }

    // Two Feistel rounds, which lose nothing of what came before.
    void mix(u64 one, u64 other) {
        first_ ^= one;
        second_ ^= other ^ scramble(first_, 0x9e3779b97f4a7c15);
        first_ ^= scramble(second_, 0xd6e8feb86659fd93);
    }

    u64 first_ = 0;
    u64 second_ = 0;
};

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
    hash_map<digest, Value, digest::hash> known_;
};

} // namespace opsift::text
