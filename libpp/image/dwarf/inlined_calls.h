// Finds the functions and inlined calls at many addresses of one unit, in one walk of its tree of entries.
#pragma once

#include "libpp/image/dwarf/entries.h"

#include <functional>
#include <optional>

namespace opsift {

// The entries whose code an address is.
struct code_scopes {
    u64 address = 0;
    size_t index = 0; // for the caller
    std::optional<Dwarf_Die> function;
    std::vector<Dwarf_Die> calls; // outermost first

    // Null if no function is known.
    const void* innermost() const {
        return !calls.empty() ? calls.back().addr : function ? function->addr : nullptr;
    }
};

using range_reader = std::function<void(Dwarf_Die&, std::vector<address_range>&)>;

// Sorts `places` by address and fills them in. Functions outside `code` were dropped by the linker.
// Throws where the tree is damaged.
void find_scopes(Dwarf_Die root, const std::vector<address_range>& code, const range_reader& read_ranges,
                 std::vector<code_scopes>& places);

} // namespace opsift
