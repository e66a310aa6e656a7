// The project's hash tables. Their order changes from run to run: never let it reach the output.
// This header is slow to compile; keep it out of headers that many files include.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace opsift {

template <class Key, class Value, class... Rest>
using hash_map = absl::flat_hash_map<Key, Value, Rest...>;

template <class Key, class... Rest>
using hash_set = absl::flat_hash_set<Key, Rest...>;

// Hashes a small struct of integers that has no padding.
struct hash_bytes {
    template <class T>
    size_t operator()(const T& value) const {
        static_assert(std::has_unique_object_representations_v<T> && sizeof(T) % 8 == 0);
        std::uint64_t hash = 0;
        for (size_t at = 0; at < sizeof(T); at += 8) {
            std::uint64_t word = 0;
            std::memcpy(&word, reinterpret_cast<const char*>(&value) + at, 8);
            hash = (hash ^ word) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
        }
        return static_cast<size_t>(hash);
    }
};

// Abseil may be built with a string_view of its own; this lets std::string keys be found by the standard one.
struct hash_text {
    using is_transparent = void;
    size_t operator()(std::string_view text) const {
        return absl::Hash<absl::string_view>()(absl::string_view(text.data(), text.size()));
    }
};

template <class Key, class Value>
using text_map = hash_map<Key, Value, hash_text, std::equal_to<>>;

} // namespace opsift
