// Sorting by a list of keys, one key at a time. Each key is fetched only for items that tie on those before
// it, and text is taken a few bytes at a time, so the comparisons are of integers that lie side by side.
// Symbol names have long common prefixes and are scattered in memory: comparing them whole is far slower.
#pragma once

#include "libutil++/parallel.h"

#include <string_view>

namespace opsift {

// Either a number or a text, which compares as bytes. Any thread may call them.
struct sort_key {
    std::function<u64(u32 item)> number;
    std::function<std::string_view(u32 item)> text;
    bool is_falling = false;
};

// The numbers below `count`, in order. Those that tie on every key are left rising.
std::vector<u32> sort_by_keys(workers pool, size_t count, const std::vector<sort_key>& keys);

// A copy of `items` in that order. The keys are given indexes into `items`.
template <class T>
std::vector<T> sorted_by_keys(workers pool, const std::vector<T>& items, const std::vector<sort_key>& keys) {
    std::vector<T> sorted;
    sorted.reserve(items.size());
    for (const u32 at : sort_by_keys(pool, items.size(), keys))
        sorted.push_back(items[at]);
    return sorted;
}

// For each number below `count`, the rank of its text, from 0 and without gaps. Equal texts have one rank.
std::vector<u32> rank_texts(workers pool, size_t count, const std::function<std::string_view(u32)>& text);

} // namespace opsift
