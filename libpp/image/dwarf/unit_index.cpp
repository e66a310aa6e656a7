#include "libpp/image/dwarf/unit_index.h"

#include <numeric>

namespace opsift {

unit_groups::unit_groups(std::vector<address_run> runs, size_t unit_count)
    : runs_(runs.size()), starts_(unit_count + 1) {
    for (const address_run& run : runs)
        ++starts_[run.unit];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (; !runs.empty(); runs.pop_back())
        runs_[--starts_[runs.back().unit]] = runs.back();
    starts_.erase(std::ranges::unique(starts_).begin(), starts_.end());
}

void unit_index::add(const dwarf_unit& unit, std::span<const address_range> code) {
    for (const address_range& range : code)
        ranges_.push_back({range, static_cast<u32>(units_.size())});
    units_.push_back(unit);
}

unit_groups unit_index::group(std::span<const u64> addresses) const {
    std::vector<address_run> runs;
    for (size_t first = 0, end = 1; first < addresses.size(); first = end++) {
        const unit_range* range = range_at(ranges_, addresses[first]);
        if (!range)
            continue;
        while (end < addresses.size() && addresses[end] >= range->begin && addresses[end] < range->end &&
               end - first < ~u32{0})
            ++end;
        runs.push_back({range->unit, static_cast<u32>(end - first), first});
    }
    return {std::move(runs), units_.size()};
}

} // namespace opsift
