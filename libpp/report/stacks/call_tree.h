// Stacks merged into a tree, and its heavy part from either end. The caller gives the keys by which frames
// merge.
#pragma once

#include "libpp/report/stacks/inclusive_costs.h"

namespace opsift {

// What a tree adds up. Only a comparison of two profiles has a baseline.
struct tally {
    u64 weight = 0;
    u64 baseline = 0;

    tally& operator+=(const tally& other) {
        weight += other.weight;
        baseline += other.baseline;
        return *this;
    }
    // Decides what is pruned, so that a node that is gone stays as visible as one that is new.
    u64 rank() const { return std::max(weight, baseline); }
};

struct tree_node {
    u32 parent = 0;
    u32 key = no_key;
    tally self; // of the stacks that end here
    tally total;
};

// Node 0 is the root, which has no key and is its own parent. Parents come before their children.
using call_tree = std::vector<tree_node>;

// Each stack goes under its application, as in folded output, unless that has no_key. Where no sample has a
// caller, the levels are application, image, symbol.
struct tree_keys {
    id_vector<symbol_id, u32> of_symbol;
    id_vector<image_id, u32> of_app;
    id_vector<image_id, u32> of_image;
    bool is_flat = false;
    id_vector<node_id, u32> of_node = {}; // if there are any, they replace of_symbol,
    bool has_plain_leaves = false;        // with this but for the innermost frames
};

struct weighted_sample {
    const stack_sample* sample = nullptr;
    tally value;
};

// Nodes are in the order of `samples`, which are some of the report's. `ends` gets the node of each sample,
// which is the root for one that weighs nothing.
call_tree merge_stacks(const report& built, const tree_keys& keys, std::span<const weighted_sample> samples,
                       std::vector<u32>* ends = nullptr);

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

} // namespace opsift
