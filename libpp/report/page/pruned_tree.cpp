#include "libpp/report/page/pruned_tree.h"

#include "libutil++/numbering.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace opsift {
namespace {

constexpr size_t most_lines_of_a_function = 40;

// The numbers below `count` that have a rank: the highest first, and among equals the lowest number.
template <class RankOf>
std::vector<u32> by_rank(size_t count, RankOf rank_of) {
    std::vector<u32> order;
    for (u32 at = 0; at < count; ++at)
        if (rank_of(at) != 0)
            order.push_back(at);
    std::ranges::stable_sort(order, std::greater(), rank_of);
    return order;
}

// A tree that is made from another, node by node.
class tree_copy {
public:
    u32 child(u32 parent, u32 spot) {
        const auto [found, is_new] = children_.try_emplace(pair_key(parent, spot), nodes_.size());
        if (is_new)
            nodes_.push_back({parent, spot});
        return found->second;
    }

    u32 spot_of(u32 node) const { return nodes_[node].key; }

    // The stacks that end in the original's next node end in `node` here.
    void move_next(u32 node, const tally& self) {
        moved_to_.push_back(node);
        nodes_[node].self += self;
    }

    u32 moved_to(u32 original) const { return moved_to_[original]; }

    call_tree finish() {
        for (size_t at = nodes_.size(); at-- > 1;) {
            nodes_[at].total += nodes_[at].self;
            nodes_[nodes_[at].parent].total += nodes_[at].total;
        }
        children_ = {};
        return std::move(nodes_);
    }

private:
    call_tree nodes_{1};
    hash_map<u64, u32> children_;
    std::vector<u32> moved_to_{0};
};

class tree_pruner {
public:
    tree_pruner(const line_tree& whole, std::span<const code_kind> kinds, const tree_room& room)
        : whole_(whole), kinds_(kinds), room_(room) {
        made_.stand_ins.first = static_cast<u32>(kinds.size());
        made_.moved_to.resize(whole.nodes.size());
        std::iota(made_.moved_to.begin(), made_.moved_to.end(), 0);
    }

    pruned_tree run() && {
        choose_keys();
        choose_lines();
        call_tree tree = with_fewer_spots();
        made_.has_gaps = tree.size() - 1 > room_.nodes;
        if (made_.has_gaps)
            tree = with_gaps(tree);
        list_depth_first(tree);
        return std::move(made_);
    }

private:
    void choose_keys() {
        const std::vector<u32> order = by_rank(kinds_.size(), [&](u32 key) { return whole_.key_ranks[key]; });
        made_.has_key.resize(kinds_.size());
        made_.keys_left_out = order.size() - std::min(order.size(), room_.keys);
        for (const u32 key : std::span(order).first(order.size() - made_.keys_left_out))
            made_.has_key[key] = true;
    }

    void choose_lines() {
        has_line_.resize(whole_.lines.size());
        made_.lines_left_out.resize(kinds_.size());
        std::vector<u32> counts(kinds_.size());
        size_t count = 0;
        for (const u32 line : by_rank(whole_.lines.size(), [&](u32 at) { return whole_.lines[at].rank; })) {
            const u32 key = whole_.lines[line].key;
            if (made_.has_key[key] && count < room_.lines && counts[key] < most_lines_of_a_function) {
                has_line_[line] = true;
                ++counts[key];
                ++count;
            } else {
                ++made_.lines_left_out[key];
            }
        }
    }

    u32 number_of(const code_spot& spot) { return spots_.add({spot.key, spot.lines}); }

    code_spot what_is_left(const code_spot& spot) const {
        if (!made_.has_key[spot.key])
            return {made_.stand_ins.lesser(kinds_[spot.key])};
        const auto is_kept = [&](u32 line) { return line != no_key && has_line_[line]; };
        code_spot left{spot.key};
        std::ranges::copy_if(spot.lines, std::back_inserter(left.lines), is_kept);
        if (!left.lines.empty() && !is_kept(spot.lines.back()))
            left.lines.push_back(no_key);
        return left;
    }

    call_tree follow(tree_copy& copy) {
        for (u32& node : made_.moved_to)
            node = copy.moved_to(node);
        return copy.finish();
    }

    call_tree with_fewer_spots() {
        std::vector<u32> numbers(whole_.spots.size(), no_key);
        tree_copy copy;
        for (const tree_node& node : std::span(whole_.nodes).subspan(1)) {
            u32& spot = numbers[node.key];
            if (spot == no_key)
                spot = number_of(what_is_left(whole_.spots[node.key]));
            const u32 parent = copy.moved_to(node.parent);
            const bool is_run = !made_.has_key[whole_.spots[node.key].key] && copy.spot_of(parent) == spot;
            copy.move_next(is_run ? parent : copy.child(parent, spot), node.self);
        }
        return follow(copy);
    }

    call_tree with_gaps(const call_tree& tree) {
        // A parent weighs no less than its children and comes before them, so the heaviest nodes are a tree.
        const std::vector<u32> order =
            by_rank(tree.size(), [&](u32 at) { return at == 0 ? 0 : tree[at].total.weight; });
        std::vector<bool> is_heavy(tree.size());
        is_heavy[0] = true;
        for (const u32 node : std::span(order).first(room_.nodes))
            is_heavy[node] = true;

        const u32 gap = number_of({made_.stand_ins.gap()});
        std::vector<u32> anchors{0}; // of each node: the copy of the last heavy one on its stack
        tree_copy copy;
        for (u32 at = 1; at < tree.size(); ++at) {
            const tree_node& node = tree[at];
            u32 end = anchors[node.parent];
            if (is_heavy[at] || node.self.weight != 0)
                end = copy.child(is_heavy[node.parent] ? end : copy.child(end, gap), node.key);
            anchors.push_back(is_heavy[at] ? end : anchors[node.parent]);
            copy.move_next(end, node.self);
        }
        return follow(copy);
    }

    void list_depth_first(const call_tree& tree) {
        // The children of each node lie side by side, the heaviest last.
        std::vector<u32> children(tree.size() - 1);
        std::iota(children.begin(), children.end(), 1);
        std::ranges::sort(children, {},
                          [&](u32 at) { return std::tuple(tree[at].parent, tree[at].total.weight, ~at); });
        std::vector<u32> starts(tree.size() + 1);
        for (const u32 at : children)
            ++starts[tree[at].parent + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());

        std::vector<u32> positions(tree.size());
        numbering<u32> used;
        for (std::vector<u32> pending{0}; !pending.empty();) {
            const u32 at = pending.back();
            pending.pop_back();
            positions[at] = static_cast<u32>(made_.nodes.size());
            made_.nodes.push_back(at == 0
                                      ? pruned_tree::node()
                                      : pruned_tree::node{made_.nodes[positions[tree[at].parent]].depth + 1,
                                                          used.add(tree[at].key)});
            pending.insert(pending.end(), children.begin() + starts[at], children.begin() + starts[at + 1]);
        }
        for (const u32 spot : used.keys())
            made_.spots.push_back({spots_.keys()[spot].first, spots_.keys()[spot].second});
        for (u32& node : made_.moved_to)
            node = positions[node];
    }

    const line_tree& whole_;
    std::span<const code_kind> kinds_;
    tree_room room_;
    pruned_tree made_;
    std::vector<bool> has_line_;
    numbering<std::pair<u32, std::vector<u32>>> spots_;
};

} // namespace

pruned_tree prune_tree(const line_tree& whole, std::span<const code_kind> kinds, const tree_room& room) {
    return tree_pruner(whole, kinds, room).run();
}

} // namespace opsift
