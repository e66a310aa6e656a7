// What a page has room for of a line_tree. No sample is dropped: it moves to a stack that says less.
//
// The lightest lines become unknown, and the lightest functions become one stand-in for each kind of code.
// Neither changes any figure of a line or function that stays. If the stacks are still too many, the lightest
// lose the frames between their heavy callers and their innermost frame. That keeps self costs, and makes
// inclusive costs too low, so those stacks get a frame that says so.
#pragma once

#include "libpp/report/analysis/breakdown.h"
#include "libpp/report/page/line_tree.h"

namespace opsift {

struct tree_room {
    size_t keys = 0;
    size_t lines = 0;
    size_t nodes = 0; // besides two for each stack that is cut
};

// Keys after those of the report.
struct stand_in_keys {
    u32 first = 0;

    u32 lesser(code_kind kind) const { return first + static_cast<u32>(kind); }
    u32 gap() const { return first + code_kind_names.size(); }
};

// Depth first, and the heaviest child first. Node 0 is the root.
struct pruned_tree {
    struct node {
        u32 depth = 0;
        u32 spot = no_key;
    };

    std::vector<node> nodes;
    std::vector<code_spot> spots; // in the order of the nodes
    std::vector<u32> moved_to;    // of each node of the line_tree at which a stack ends
    stand_in_keys stand_ins;
    std::vector<bool> has_key;
    std::vector<u32> lines_left_out; // by key
    size_t keys_left_out = 0;
    bool has_gaps = false;
};

// `kinds` has one for each key.
pruned_tree prune_tree(const line_tree& whole, std::span<const code_kind> kinds, const tree_room& room);

} // namespace opsift
