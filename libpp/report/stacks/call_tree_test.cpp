#include "libpp/report/stacks/call_tree.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace opsift {
namespace {

// Signed, because libstdc++ 12.2 misorders vectors of unsigned numbers on big-endian machines.
using path = std::vector<i64>;
using weights = std::map<path, u64>;

constexpr u32 frame_count = 4;

// Random stacks of few frames, so that they often recurse and share their starts.
struct random_stacks {
    weights stacks;
    call_tree tree;

    explicit random_stacks(unsigned seed) {
        std::mt19937 random(seed);
        id_vector<symbol_id, u32> frames;
        for (u32 symbol = 0; symbol < 2 * frame_count; ++symbol)
            frames.add(symbol % frame_count);
        id_vector<node_id, stack_node> nodes;
        std::vector<weighted_stack> entries;
        for (int count = 0; count < 60; ++count) {
            weighted_stack entry{.stack = no<node_id>, .value = {1 + random() % 9}};
            path stack;
            if (random() % 2 == 0)
                stack.push_back(entry.outer[1] = 1);
            for (u32 depth = 1 + random() % 6; depth > 0; --depth) {
                entry.stack = nodes.add({entry.stack, static_cast<symbol_id>(random() % frames.size())});
                stack.push_back(frames[nodes[entry.stack].symbol]);
            }
            stacks[stack] += entry.value.weight;
            entries.push_back(entry);
        }
        tree = merge_stacks(nodes, frames, entries);
    }

    // For each start of a stack, or of a reversed stack, the weight of all that start so.
    weights starts(bool is_inverted, u64 least) const {
        weights sums;
        for (const auto& [stack, weight] : stacks) {
            const path frames = is_inverted ? path(stack.rbegin(), stack.rend()) : stack;
            for (size_t length = 0; length <= frames.size(); ++length)
                sums[{frames.data(), frames.data() + length}] += weight;
        }
        std::erase_if(sums, [&](const auto& entry) { return entry.second < least; });
        return sums;
    }
};

weights totals_of(const call_tree& tree) {
    std::vector<path> paths(tree.size());
    weights totals{{{}, tree[0].total.weight}};
    for (size_t at = 1; at < tree.size(); ++at) {
        EXPECT_LT(tree[at].parent, at);
        paths[at] = paths[tree[at].parent];
        paths[at].push_back(tree[at].frame);
        EXPECT_TRUE(totals.emplace(paths[at], tree[at].total.weight).second);
    }
    return totals;
}

TEST(call_tree, pruned_trees_hold_exactly_the_heavy_paths) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const random_stacks given(seed);
        for (const bool is_inverted : {false, true}) {
            const auto prune = is_inverted ? heaviest_inverted_nodes : heaviest_nodes;
            EXPECT_EQ(totals_of(prune(given.tree, {seed})), given.starts(is_inverted, seed));

            call_tree whole = prune(given.tree, {});
            EXPECT_TRUE(
                std::ranges::is_sorted(whole, std::greater(), [](auto& node) { return node.total.weight; }));
            whole.resize(10);
            EXPECT_EQ(totals_of(prune(given.tree, {.most_nodes = 10})), totals_of(whole));
        }
    }
}

TEST(call_tree, frames_and_calls_count_once_a_stack) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const random_stacks given(seed);
        weights self;
        weights inclusive;
        for (const auto& [stack, weight] : given.stacks) {
            self[{stack.back()}] += weight;
            std::set<path> parts{{stack[0]}};
            for (size_t at = 1; at < stack.size(); ++at)
                parts.insert({path{stack[at]}, path{stack[at - 1], stack[at]}});
            for (const path& part : parts)
                inclusive[part] += weight;
        }
        weights found;
        for (const frame_cost& entry : frame_costs(given.tree, frame_count)) {
            EXPECT_EQ(entry.self, self[{entry.frame}]);
            found[{entry.frame}] = entry.total;
        }
        for (const call_cost& call : call_costs(given.tree, frame_count))
            found[{call.caller, call.callee}] = call.weight;
        EXPECT_EQ(found, inclusive);
    }
}

TEST(call_tree, a_frame_that_only_the_baseline_has_is_kept) {
    id_vector<node_id, stack_node> nodes;
    const std::vector<weighted_stack> stacks = {{.stack = nodes.add({}), .value = {.baseline = 7}}};
    const call_tree tree = merge_stacks(nodes, id_vector<symbol_id, u32>(1), stacks);
    EXPECT_EQ(heaviest_nodes(tree, {7}).back().self.baseline, 7U);
    EXPECT_EQ(heaviest_inverted_nodes(tree, {7}).size(), 2U);
}

TEST(call_tree, a_weight_at_the_threshold_reaches_it) {
    EXPECT_EQ(least_weight(1000, 1.1), 11U);
    EXPECT_EQ(least_weight(1000, 1.11), 12U);
    EXPECT_EQ(least_weight(1000, 0), 0U);
}

} // namespace
} // namespace opsift
