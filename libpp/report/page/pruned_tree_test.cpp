#include "libpp/report/page/pruned_tree.h"

#include "libpp/report/page/event_costs.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

namespace opsift {
namespace {

constexpr u32 distinct_symbols = 12;
constexpr u32 lines_of_a_symbol = 3;
constexpr size_t plenty = 1'000'000;

// A function and one of its lines, or 0 for all of them.
using place = std::pair<u32, u32>;

struct figures {
    u64 total = 0;
    std::map<place, u64> self;
    std::map<place, u64> inclusive;

    // From the outermost frame.
    void add(const std::vector<place>& stack, u64 weight) {
        std::set<place> seen;
        for (const auto& [key, line] : stack)
            seen.insert({{key, 0}, {key, line}});
        for (const place& each : seen)
            inclusive[each] += weight;
        for (const place& each : std::set<place>{{stack.back().first, 0}, stack.back()})
            self[each] += weight;
        total += weight;
    }
};

class pruned_stacks : public ::testing::TestWithParam<unsigned> {
protected:
    pruned_stacks() {
        source_.images.add({std::string(unknown_image)});
        built_.classes.resize(1);
        built_.measures.add({.classes = {class_id{}}});
        built_.symbols.resize(distinct_symbols);
        std::mt19937 random(GetParam());
        for (int count = 0; count < 200; ++count) {
            std::vector<place> stack(1 + random() % 8);
            node_id end = no<node_id>;
            for (auto& [key, line] : stack) {
                key = random() % (1 + random() % distinct_symbols);
                line = 1 + random() % lines_of_a_symbol;
                end = built_.stacks->nodes.add({end, symbol_id{key}, line, {&file_, line}});
            }
            const u64 weight = 1 + random() % 50;
            built_.stacks->samples.push_back({.stack = end, .value = {weight, weight}});
            expected_.add(stack, weight);
        }
        built_.totals.add({expected_.total, expected_.total});
        const report_trees trees(built_);
        whole_ = make_line_tree(built_, trees, {});
        kinds_.resize(trees.first_split());
    }

    // Adds up what a page would hold, as its scripts do.
    figures prune(const tree_room& room) {
        tree_ = prune_tree(whole_, kinds_, room);
        costs_ = cost_event({built_, whole_, tree_, find_parts(built_, find_strips(built_), {}, 1), {}}, {},
                            plenty, {});
        figures found;
        std::vector<place> stack;
        for (u32 at = 1; at < tree_.nodes.size(); ++at) {
            const auto& [key, lines] = tree_.spots.at(tree_.nodes[at].spot);
            stack.resize(tree_.nodes[at].depth - 1);
            stack.emplace_back(key, lines.empty() ? 0 : whole_.lines.at(lines.back()).number);
            if (const auto own = std::ranges::find(costs_.stacks, at, &stack_cost::position);
                own != costs_.stacks.end())
                found.add(stack, own->weight);
        }
        EXPECT_EQ(found.total, expected_.total);
        return found;
    }

    std::string_view file_ = "a.c";
    profile source_;
    report built_{.source = &source_, .stacks = stack_table()};
    figures expected_;
    line_tree whole_;
    std::vector<code_kind> kinds_;
    pruned_tree tree_;
    event_costs costs_;
};

TEST_P(pruned_stacks, with_room_nothing_is_left_out) {
    const figures found = prune({plenty, plenty, plenty});
    EXPECT_EQ(found.self, expected_.self);
    EXPECT_EQ(found.inclusive, expected_.inclusive);
    EXPECT_EQ(tree_.keys_left_out, 0U);
    EXPECT_THAT(tree_.lines_left_out, ::testing::Each(0U));
    EXPECT_FALSE(tree_.has_gaps);
}

TEST_P(pruned_stacks, leaving_out_functions_and_lines_changes_no_figure_of_the_others) {
    figures found = prune({.keys = 5, .lines = 7, .nodes = plenty});
    const place lesser{tree_.stand_ins.lesser(kinds_[0]), 0};
    EXPECT_EQ(found.inclusive.erase(lesser), 1U);
    EXPECT_EQ(found.inclusive.size(), 5U + 7U);
    EXPECT_TRUE(found.inclusive.contains({0, 0})) << "the heaviest stays";
    for (const auto& [where, weight] : found.inclusive) {
        EXPECT_EQ(weight, expected_.inclusive[where]);
        EXPECT_EQ(found.self[where], expected_.self[where]);
    }
}

TEST_P(pruned_stacks, gaps_keep_self_costs_and_bound_the_error_of_the_others) {
    for (const size_t nodes : {0, 1, 40}) {
        figures found = prune({plenty, plenty, nodes});
        EXPECT_TRUE(tree_.has_gaps);
        EXPECT_EQ(found.self, expected_.self);
        const u64 in_gaps = found.inclusive.at({tree_.stand_ins.gap(), 0});
        for (const auto& [where, weight] : expected_.inclusive) {
            EXPECT_LE(found.inclusive[where], weight);
            EXPECT_GE(found.inclusive[where] + in_gaps, weight);
        }
        EXPECT_FALSE(costs_.inclusive.empty());
        for (const auto& [key, weight] : costs_.inclusive)
            EXPECT_EQ(weight, expected_.inclusive.at({key, 0}));
    }
}

INSTANTIATE_TEST_SUITE_P(seeds, pruned_stacks, ::testing::Values(1, 2, 3));

} // namespace
} // namespace opsift
