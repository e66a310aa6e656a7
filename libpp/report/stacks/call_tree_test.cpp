#include "libpp/report/stacks/call_tree.h"
#include "libpp/report/stacks/line_costs.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace opsift {
namespace {

// Signed, because libstdc++ 12.2 misorders vectors of unsigned numbers on big-endian machines.
using path = std::vector<i64>;
using weights = std::map<path, u64>;

constexpr u32 key_count = 4;
constexpr u32 class_count = 3;

// Random stacks of few keys, so that they often recurse. Half go on from a frame of an earlier one.
struct random_stacks {
    report built{.stacks = stack_table()};
    tree_keys keys;
    std::vector<path> paths; // of each node
    weights stacks;          // under their apps
    call_tree tree;

    explicit random_stacks(unsigned seed) {
        std::mt19937 random(seed);
        for (u32 symbol = 0; symbol < 2 * key_count; ++symbol)
            keys.of_symbol.add(symbol % key_count);
        keys.of_app.add(no_key);
        keys.of_app.add(1);
        std::vector<stack_sample>& samples = built.stacks->samples;
        while (samples.size() < 60) {
            auto end = paths.empty() || random() % 2 == 0 ? no<node_id>
                                                          : static_cast<node_id>(random() % paths.size());
            for (u32 depth = 1 + random() % 4; depth > 0; --depth) {
                const auto id = static_cast<symbol_id>(random() % keys.of_symbol.size());
                paths.push_back(end == no<node_id> ? path() : paths[index_of(end)]);
                paths.back().push_back(keys.of_symbol[id]);
                end = built.stacks->nodes.add({end, id});
            }
            samples.push_back({end,
                               static_cast<image_id>(random() % 2),
                               static_cast<class_id>(random() % class_count),
                               no<span_id>,
                               {1 + random() % 9, random() % 1000}});
        }
        std::vector<weighted_sample> weighted;
        for (const stack_sample& sample : samples) {
            path stack = paths[index_of(sample.stack)];
            if (keys.of_app[sample.app] != no_key)
                stack.insert(stack.begin(), keys.of_app[sample.app]);
            stacks[stack] += sample.value.samples;
            weighted.push_back({&sample, {sample.value.samples}});
        }
        tree = merge_stacks(built, keys, weighted);
    }

    keyed_frames frames() const {
        return key_frames(built.stacks->nodes, key_count,
                          [&](const stack_node& node) { return keys.of_symbol[node.symbol]; });
    }

    // For each class and each `length` neighbouring keys, the cost of the stacks that have them.
    std::map<path, cost> count_naively(size_t length) const {
        std::map<path, cost> sums;
        for (const stack_sample& sample : built.stacks->samples) {
            path stack(length - 1, no_key);
            std::set<path> parts;
            for (const i64 key : paths[index_of(sample.stack)]) {
                stack.push_back(key);
                path part(stack.rbegin(), stack.rbegin() + static_cast<i64>(length));
                part.push_back(index_of(sample.of));
                parts.insert(part);
            }
            for (const path& part : parts)
                sums[part] += sample.value;
        }
        return sums;
    }

    // For each start of a stack, or of a reversed stack, the weight of all that start so.
    weights starts(bool is_inverted, u64 least) const {
        weights sums;
        for (const auto& [stack, weight] : stacks) {
            const path steps = is_inverted ? path(stack.rbegin(), stack.rend()) : stack;
            for (size_t length = 0; length <= steps.size(); ++length)
                sums[{steps.data(), steps.data() + length}] += weight;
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
        paths[at].push_back(tree[at].key);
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

TEST(inclusive_costs, a_key_counts_once_a_stack_in_each_class) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const random_stacks given(seed);
        std::map<path, cost> found;
        inclusive_costs sums(given.frames());
        sums.add_groups(given.built.stacks->samples, class_number, [&](const stack_sample& member) {
            for (const auto& [key, sum] : sums.take())
                EXPECT_TRUE(found.emplace(path{key, index_of(member.of)}, sum).second);
        });
        EXPECT_EQ(found, given.count_naively(1));
    }
}

TEST(inclusive_costs, a_call_counts_once_a_stack_in_each_class) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const random_stacks given(seed);
        keyed_frames frames = given.frames();
        const std::vector<std::pair<u32, u32>> ends = key_by_calls(frames);
        std::map<path, cost> found;
        inclusive_costs sums(std::move(frames));
        sums.add_groups(given.built.stacks->samples, class_number, [&](const stack_sample& member) {
            for (const auto& [key, sum] : sums.take())
                found[{ends[key].second, ends[key].first, index_of(member.of)}] = sum;
        });
        EXPECT_EQ(found, given.count_naively(2));
    }
}

TEST(line_costs, the_calls_to_a_function_add_up_to_its_inclusive_cost) {
    profile source;
    source.images.add({});
    for (unsigned seed = 0; seed < 20; ++seed) {
        random_stacks given(seed);
        report& built = given.built;
        built.source = &source;
        built.classes.resize(class_count);
        built.measures.add({.by_period = true});
        for (u32 key = 0; key < key_count; ++key)
            built.symbols.add({.address = key});
        for (stack_node& node : built.stacks->nodes) {
            node.line.line = index_of(node.symbol) / key_count;
            node.symbol = symbol_id{given.keys.of_symbol[node.symbol]};
        }
        const line_costs_table table = cost_lines(built, {});
        weights found;
        for (const line_entry& entry : table.costs)
            if (entry.callee != root_function)
                found[{index_of(table.functions[entry.callee].symbol), index_of(entry.of)}] += entry.weight;
        weights expected;
        for (const auto& [key, sum] : given.count_naively(1))
            expected[key] = sum.period;
        EXPECT_EQ(found, expected);
    }
}

TEST(inclusive_costs, a_stack_touches_only_its_own_frames) {
    inclusive_costs sums({.parents = {no_key, 0, 0, 2}, .keys = {3, 1, 2, 3}, .key_count = 4});
    sums.add(1, {1, 10});
    EXPECT_EQ(sums.take(), (std::vector<std::pair<u32, cost>>{{3, {1, 10}}, {1, {1, 10}}}));
    sums.add(3, {2, 5});
    std::vector<std::pair<u32, bool>> visited;
    sums.take_frames(
        [&](u32 frame, const cost& /*sum*/, bool counts) { visited.emplace_back(frame, counts); });
    EXPECT_EQ(visited, (std::vector<std::pair<u32, bool>>{{0, true}, {2, true}, {3, false}}));
}

TEST(call_tree, a_node_that_only_the_baseline_has_is_kept) {
    report built{.stacks = stack_table()};
    const stack_sample sample{built.stacks->nodes.add({})};
    const std::vector<weighted_sample> samples = {{&sample, {.baseline = 7}}};
    const call_tree tree =
        merge_stacks(built, {id_vector<symbol_id, u32>(1), id_vector<image_id, u32>(1, no_key)}, samples);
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
