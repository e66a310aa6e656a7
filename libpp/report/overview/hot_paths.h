// What the overview reads off the stacks of one class.
#pragma once

#include "libpp/report/overview/symbol_roles.h"

namespace opsift {

struct hot_path {
    std::vector<symbol_id> frames; // from the outermost
    bool has_callers = false;      // some of its samples have more frames
    cost value;
};

// The heaviest calls of sampled functions, each with the callers that half of its samples share. A run of one
// function is one frame. No sample is in two paths.
std::vector<hot_path> find_hot_paths(const report& built, const symbol_roles& roles, class_id of,
                                     size_t most);

// For each symbol, the cost of its calls to its heaviest callee. Those from the user's own code to the
// system's do not count.
id_vector<symbol_id, u64> heaviest_calls(const report& built, const symbol_roles& roles, class_id of);

} // namespace opsift
