// Stacks merged into a tree, and what can be read off it: its heavy part from either end, and the costs
// of frames and calls. A *frame* here is a number that the caller gives to each name.
#pragma once

#include "libpp/report/report.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace opsift {

inline constexpr u32 no_frame = ~u32{0};

// What a tree adds up. Only a comparison of two profiles has a baseline.
struct tally {
    u64 weight = 0;
    u64 baseline = 0;

    tally& operator+=(const tally& other) {
        weight += other.weight;
        baseline += other.baseline;
        return *this;
    }
    // Decides what is pruned, so that a frame that is gone stays as visible as one that is new.
    u64 rank() const { return std::max(weight, baseline); }
};

struct tree_node {
    u32 parent = 0;
    u32 frame = no_frame;
    tally self; // of the stacks that end here
    tally total;
};

// Node 0 is the root, which has no frame and is its own parent. Parents come before their children.
using call_tree = std::vector<tree_node>;

struct weighted_stack {
    std::array<u32, 2> outer = {no_frame, no_frame}; // frames to put above the stack, outermost first
    node_id stack{};
    tally value;
};

// Symbols that have the same number in `frames` become one frame. Nodes are in the order of `stacks`.
call_tree merge_stacks(const id_vector<node_id, stack_node>& nodes, const id_vector<symbol_id, u32>& frames,
                       std::span<const weighted_stack> stacks);

struct tree_limits {
    u64 least_rank = 0;
    size_t most_nodes = ~size_t{0};
};

// The least weight that is `percent` of `whole`.
u64 least_weight(u64 whole, double percent);

// The heaviest nodes, by falling rank. Any start of the result is a tree too, and costs stay whole.
call_tree heaviest_nodes(const call_tree& tree, tree_limits limits);

// The same of the inverted tree, where the root's children are the innermost frames and theirs the callers.
// Only what is returned is built: a whole inverted tree has a node for each frame of each stack.
call_tree heaviest_inverted_nodes(const call_tree& tree, tree_limits limits);

// In both, a stack counts once however deep its recursion.
struct frame_cost {
    u32 frame = 0;
    u64 self = 0;
    u64 total = 0;
};

struct call_cost {
    u32 caller = 0;
    u32 callee = 0;
    u64 weight = 0;
};

// For the frames below `frame_limit`. By falling weight, and then in the order of the tree.
std::vector<frame_cost> frame_costs(const call_tree& tree, u32 frame_limit);
std::vector<call_cost> call_costs(const call_tree& tree, u32 frame_limit);

// For each node of a forest, whether none of its ancestors has its key. Parents come first, and a root's
// parent is any number that is not below its own. Keys are below `key_count`.
std::vector<bool> find_outermost(std::span<const u32> parents, std::span<const u32> keys, size_t key_count);

} // namespace opsift
