// From addresses to the units of debug information that describe them.
#pragma once

#include "libpp/model/address_range.h"

#include <string_view>
#include <vector>

namespace opsift {

struct dwarf_unit {
    u64 entry = 0; // the offset of its first entry
    u64 line_program = 0;
    std::string_view directory;
};

// Consecutive addresses of a query that lie in one unit.
struct address_run {
    u32 unit;
    u32 count;
    size_t first;
};

class unit_index {
public:
    // Where units overlap, the one that was added first wins.
    void add(const dwarf_unit& unit, std::span<const address_range> code);
    // After the last add().
    void finish() { make_disjoint(ranges_); }

    const dwarf_unit& operator[](u32 unit) const { return units_[unit]; }
    // A query's addresses by unit; no group is empty. Those that no unit describes are left out.
    std::vector<std::vector<address_run>> group(std::span<const u64> addresses) const;

private:
    struct unit_range : address_range {
        u32 unit = 0;
    };

    std::vector<dwarf_unit> units_;
    std::vector<unit_range> ranges_;
};

} // namespace opsift
