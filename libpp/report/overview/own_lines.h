// The costliest lines of the user's own code, with the libraries and the kernel that they call.
#pragma once

#include "libpp/name/named_profile.h"
#include "libpp/report/overview/symbol_roles.h"

namespace opsift {

struct own_line {
    symbol_id symbol{}; // where most of its cost is
    std::string file;
    u32 line = 0;
    cost value;
};

struct own_costs {
    symbol_id function = no<symbol_id>; // the costliest of the user's own, counted in the same way
    std::vector<own_line> lines;        // the heaviest first
};

// A sample counts for the innermost of the user's frames or, if it has none, for the sampled one. Only the
// 128 costliest functions are looked into. `slices` are indexes into those of `samples`.
own_costs find_own_lines(const named_profile& named, const named_samples& samples,
                         std::span<const u32> slices, const symbol_roles& roles, const measure& summed,
                         size_t most);

} // namespace opsift
