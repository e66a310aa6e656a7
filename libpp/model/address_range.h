// Stretches of link-time addresses.
#pragma once

#include "libutil++/ids.h"

#include <algorithm>
#include <span>
#include <vector>

namespace opsift {

struct address_range {
    u64 begin = 0;
    u64 end = 0; // not included
};

// The one of these rising, disjoint ranges that holds the address, or null.
template <class Range>
const Range* range_at(const std::vector<Range>& ranges, u64 address) {
    const auto found = std::ranges::upper_bound(ranges, address, {}, &Range::end);
    return found != ranges.end() && found->begin <= address ? &*found : nullptr;
}

// Sorts ranges and cuts overlaps away. Of those that begin together, the one that was first wins.
template <class Range>
void make_disjoint(std::vector<Range>& ranges) {
    std::ranges::stable_sort(ranges, {}, &Range::begin);
    size_t kept = 0;
    for (Range range : ranges) {
        if (kept > 0)
            range.begin = std::max(range.begin, ranges[kept - 1].end);
        if (range.begin < range.end)
            ranges[kept++] = range;
    }
    ranges.resize(kept);
}

} // namespace opsift
