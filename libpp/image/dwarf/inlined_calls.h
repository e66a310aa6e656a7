// Finds the calls inlined at many addresses of one unit, in one walk of its tree of entries.
#pragma once

#include "libpp/image/dwarf/entries.h"
#include "libpp/model/symbols.h"

#include <functional>

namespace opsift {

struct inline_query {
    struct target {
        u64 address = 0;
        std::vector<inlined_call>* calls = nullptr; // gets the answer, outermost first
        const void* function = nullptr;             // the entry that was found to hold the address
    };

    const std::vector<address_range>* code = nullptr; // functions elsewhere were dropped by the linker
    std::function<void(Dwarf_Die&, std::vector<address_range>&)> read_ranges;
    std::function<inlined_call(std::string_view name, u64 file, u32 line)> describe;
    std::vector<target> targets;
};

// Throws where the tree is damaged.
void find_inlined_calls(Dwarf_Die root, inline_query query);

} // namespace opsift
