// Asks for memory that will be read soon.
// GCC drops calls to a function that only prefetches, so such a function must be always_inline too.
#pragma once

#include <iterator>

namespace opsift {

// The first and the last byte of contiguous items: the processor finds what lies between by itself.
template <class Items>
[[gnu::always_inline]] inline void prefetch(const Items& items) {
    if (std::empty(items))
        return;
    __builtin_prefetch(std::data(items));
    __builtin_prefetch(reinterpret_cast<const char*>(std::data(items) + std::size(items)) - 1);
}

} // namespace opsift
