#include "libpp/report/stacks/call_tree.h"

#include "libutil++/hash.h"

#include <cmath>
#include <queue>

namespace opsift {
namespace {

class tree_merger {
public:
    tree_merger(const id_vector<node_id, stack_node>& nodes, const id_vector<symbol_id, u32>& frames)
        : nodes_(nodes), frames_(frames) {}

    void add(const weighted_stack& entry) {
        u32 base = 0;
        for (const u32 frame : entry.outer)
            base = frame == no_frame ? base : child(base, frame);
        const u32 end = place(base, entry.stack);
        tree_[end].self += entry.value;
    }

    call_tree finish() {
        for (size_t at = tree_.size(); at-- > 1;) {
            tree_[at].total += tree_[at].self;
            tree_[tree_[at].parent].total += tree_[at].total;
        }
        return std::move(tree_);
    }

private:
    u32 child(u32 parent, u32 frame) {
        const auto [found, is_new] = children_.try_emplace(pair_key(parent, frame), tree_.size());
        if (is_new)
            tree_.push_back({parent, frame});
        return found->second;
    }

    // Walks up only as far as the first frame that was placed under `base` before.
    u32 place(u32 base, node_id stack) {
        u32 at = base;
        for (; stack != no<node_id>; stack = nodes_[stack].parent) {
            if (const auto found = placed_.find(pair_key(base, index_of(stack))); found != placed_.end()) {
                at = found->second;
                break;
            }
            pending_.push_back(stack);
        }
        for (; !pending_.empty(); pending_.pop_back()) {
            at = child(at, frames_[nodes_[pending_.back()].symbol]);
            placed_.emplace(pair_key(base, index_of(pending_.back())), at);
        }
        return at;
    }

    const id_vector<node_id, stack_node>& nodes_;
    const id_vector<symbol_id, u32>& frames_;
    call_tree tree_{1};
    hash_map<u64, u32> children_;
    hash_map<u64, u32> placed_;
    std::vector<node_id> pending_;
};

// Grows the inverted tree by its heaviest missing node. Each stack is a walker that climbs the original
// tree; the walkers that have met the same frames so far lie side by side, and are one candidate.
class tree_inverter {
public:
    tree_inverter(const call_tree& tree, tree_limits limits) : tree_(tree), limits_(limits) {
        for (u32 at = 1; at < tree.size(); ++at)
            if (tree[at].self.rank() > 0)
                walkers_.push_back({tree[at].frame, at, at});
    }

    call_tree invert() {
        call_tree inverted{{.total = tree_[0].total}};
        offer_children(0, 0, walkers_.size());
        while (!candidates_.empty() && inverted.size() < limits_.most_nodes) {
            const candidate best = candidates_.top();
            candidates_.pop();
            tree_node node{best.parent, walkers_[best.begin].frame, {}, best.total};
            for (walker& each : std::span(walkers_).subspan(best.begin, best.end - best.begin)) {
                each.at = tree_[each.at].parent;
                each.frame = tree_[each.at].frame;
                if (each.at == 0)
                    node.self += tree_[each.start].self;
            }
            inverted.push_back(node);
            offer_children(inverted.size() - 1, best.begin, best.end);
        }
        return inverted;
    }

private:
    struct walker {
        u32 frame; // of `at`
        u32 start;
        u32 at;

        auto operator<=>(const walker&) const = default;
    };

    struct candidate {
        tally total;
        u32 parent;
        u32 first_start; // breaks ties, whatever numbers the frames have
        u32 begin;
        u32 end;

        bool operator<(const candidate& other) const {
            return std::pair(total.rank(), other.first_start) < std::pair(other.total.rank(), first_start);
        }
    };

    void offer_children(u32 parent, u32 begin, u32 end) {
        std::sort(walkers_.begin() + begin, walkers_.begin() + end);
        while (begin < end && walkers_[begin].frame != no_frame) {
            candidate next{{}, parent, walkers_[begin].start, begin, begin};
            for (; next.end < end && walkers_[next.end].frame == walkers_[begin].frame; ++next.end)
                next.total += tree_[walkers_[next.end].start].self;
            if (next.total.rank() >= limits_.least_rank)
                candidates_.push(next);
            begin = next.end;
        }
    }

    const call_tree& tree_;
    tree_limits limits_;
    std::vector<walker> walkers_;
    std::priority_queue<candidate> candidates_;
};

// Gives each distinct key of the nodes a slot, in the order of the tree.
struct node_slots {
    std::vector<u32> of_node;
    std::vector<bool> is_outermost;
    size_t count = 0;
};

template <class KeyOf>
node_slots find_slots(const call_tree& tree, KeyOf key_of) {
    node_slots slots;
    std::vector<u32> parents;
    hash_map<u64, u32> known;
    for (const tree_node& node : tree) {
        parents.push_back(node.parent);
        slots.of_node.push_back(known.try_emplace(key_of(node), known.size()).first->second);
    }
    slots.count = known.size();
    slots.is_outermost = find_outermost(parents, slots.of_node, slots.count);
    return slots;
}

} // namespace

call_tree merge_stacks(const id_vector<node_id, stack_node>& nodes, const id_vector<symbol_id, u32>& frames,
                       std::span<const weighted_stack> stacks) {
    tree_merger merger(nodes, frames);
    for (const weighted_stack& entry : stacks)
        if (entry.value.rank() > 0)
            merger.add(entry);
    return merger.finish();
}

u64 least_weight(u64 whole, double percent) {
    // Without the slack, 1.1% of 1000 would be a little more than 11.
    const double least = std::ceil(static_cast<double>(whole) * percent / 100 * (1 - 1e-12));
    return least >= 0x1p64 ? ~u64{0} : static_cast<u64>(std::max(least, 0.0));
}

call_tree heaviest_nodes(const call_tree& tree, tree_limits limits) {
    std::vector<std::pair<u64, u32>> order; // the complement of the rank, so that a parent sorts first
    for (u32 at = 0; at < tree.size(); ++at)
        if (at == 0 || tree[at].total.rank() >= limits.least_rank)
            order.emplace_back(~tree[at].total.rank(), at);
    std::ranges::sort(order);
    order.resize(std::clamp<size_t>(limits.most_nodes, 1, order.size()));

    call_tree kept;
    std::vector<u32> moved_to(tree.size());
    for (const auto& [rank, at] : order) {
        moved_to[at] = kept.size();
        kept.push_back(tree[at]);
        kept.back().parent = moved_to[tree[at].parent];
    }
    return kept;
}

call_tree heaviest_inverted_nodes(const call_tree& tree, tree_limits limits) {
    return tree_inverter(tree, limits).invert();
}

std::vector<frame_cost> frame_costs(const call_tree& tree, u32 frame_limit) {
    const node_slots slots = find_slots(tree, [](const tree_node& node) { return node.frame; });
    std::vector<frame_cost> costs(slots.count);
    for (size_t at = 0; at < tree.size(); ++at) {
        frame_cost& entry = costs[slots.of_node[at]];
        entry.frame = tree[at].frame;
        entry.self += tree[at].self.weight;
        entry.total += slots.is_outermost[at] ? tree[at].total.weight : 0;
    }
    std::erase_if(costs, [&](const frame_cost& entry) { return entry.frame >= frame_limit; });
    std::ranges::stable_sort(costs, std::greater(), &frame_cost::total);
    return costs;
}

std::vector<call_cost> call_costs(const call_tree& tree, u32 frame_limit) {
    const node_slots slots = find_slots(
        tree, [&](const tree_node& node) { return pair_key(tree[node.parent].frame, node.frame); });
    std::vector<call_cost> costs(slots.count);
    for (size_t at = 0; at < tree.size(); ++at) {
        call_cost& entry = costs[slots.of_node[at]];
        entry.caller = tree[tree[at].parent].frame;
        entry.callee = tree[at].frame;
        entry.weight += slots.is_outermost[at] ? tree[at].total.weight : 0;
    }
    std::erase_if(
        costs, [&](const call_cost& entry) { return std::max(entry.caller, entry.callee) >= frame_limit; });
    std::ranges::stable_sort(costs, std::greater(), &call_cost::weight);
    return costs;
}

std::vector<bool> find_outermost(std::span<const u32> parents, std::span<const u32> keys, size_t key_count) {
    // Numbers the nodes depth first, so that each subtree is a range; a node is nested if it lies in the
    // range of the last outermost node with its key. No recursion: a stack may be a million frames deep.
    const u32 count = parents.size();
    std::vector<u32> sizes(count, 1);
    for (u32 at = count; at-- > 0;)
        if (parents[at] < at)
            sizes[parents[at]] += sizes[at];

    std::vector<u32> in_order(count);
    std::vector<u32> next_free(count);
    u32 next_root = 0;
    for (u32 at = 0; at < count; ++at) {
        u32& place = parents[at] < at ? next_free[parents[at]] : next_root;
        in_order[place] = at;
        next_free[at] = place + 1;
        place += sizes[at];
    }

    std::vector<bool> is_outermost(count);
    std::vector<u32> nested_until(key_count);
    for (u32 place = 0; place < count; ++place) {
        const u32 at = in_order[place];
        if (place >= nested_until[keys[at]]) {
            is_outermost[at] = true;
            nested_until[keys[at]] = place + sizes[at];
        }
    }
    return is_outermost;
}

} // namespace opsift
