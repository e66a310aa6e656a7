#include "libpp/image/dwarf/unit_index.h"

namespace opsift {

void unit_index::add(const dwarf_unit& unit, std::span<const address_range> code) {
    for (const address_range& range : code)
        ranges_.push_back({range, static_cast<u32>(units_.size())});
    units_.push_back(unit);
}

std::vector<std::vector<address_run>> unit_index::group(std::span<const u64> addresses) const {
    std::vector<std::vector<address_run>> groups(units_.size());
    for (size_t first = 0, end = 1; first < addresses.size(); first = end++) {
        const unit_range* range = range_at(ranges_, addresses[first]);
        if (!range)
            continue;
        while (end < addresses.size() && addresses[end] >= range->begin && addresses[end] < range->end &&
               end - first < ~u32{0})
            ++end;
        groups[range->unit].push_back({range->unit, static_cast<u32>(end - first), first});
    }
    std::erase_if(groups, [](const std::vector<address_run>& runs) { return runs.empty(); });
    return groups;
}

} // namespace opsift
