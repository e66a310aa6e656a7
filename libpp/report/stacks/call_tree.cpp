#include "libpp/report/stacks/call_tree.h"

#include "libutil++/hash.h"

#include <cmath>
#include <queue>

namespace opsift {
namespace {

class tree_merger {
public:
    tree_merger(const report& built, const tree_keys& keys)
        : built_(built), nodes_(built.stacks->nodes), keys_(keys) {}

    u32 add(const stack_sample& sample, const tally& value) {
        u32 base = child(0, keys_.of_app[sample.app]);
        if (keys_.is_flat)
            base = child(base, keys_.of_image[built_.symbols[nodes_[sample.stack].symbol].image]);
        const stack_node& leaf = nodes_[sample.stack];
        const u32 end = keys_.has_plain_leaves ? child(merge(base, leaf.parent), keys_.of_symbol[leaf.symbol])
                                               : merge(base, sample.stack);
        tree_[end].self += value;
        return end;
    }

    call_tree finish() {
        for (size_t at = tree_.size(); at-- > 1;) {
            tree_[at].total += tree_[at].self;
            tree_[tree_[at].parent].total += tree_[at].total;
        }
        return std::move(tree_);
    }

private:
    u32 child(u32 parent, u32 key) {
        if (key == no_key)
            return parent;
        const auto [found, is_new] = children_.try_emplace(pair_key(parent, key), tree_.size());
        if (is_new)
            tree_.push_back({parent, key});
        return found->second;
    }

    // Walks up only as far as the first frame that was merged under `base` before.
    u32 merge(u32 base, node_id stack) {
        u32 at = base;
        for (; stack != no<node_id>; stack = nodes_[stack].parent) {
            if (const auto found = merged_.find(pair_key(base, index_of(stack))); found != merged_.end()) {
                at = found->second;
                break;
            }
            pending_.push_back(stack);
        }
        for (; !pending_.empty(); pending_.pop_back()) {
            const node_id id = pending_.back();
            at = child(at, keys_.of_node.empty() ? keys_.of_symbol[nodes_[id].symbol] : keys_.of_node[id]);
            merged_.emplace(pair_key(base, index_of(id)), at);
        }
        return at;
    }

    const report& built_;
    const id_vector<node_id, stack_node>& nodes_;
    const tree_keys& keys_;
    call_tree tree_{1};
    hash_map<u64, u32> children_;
    hash_map<u64, u32> merged_;
    std::vector<node_id> pending_;
};

// Grows the inverted tree by its heaviest missing node. Each stack is a walker that climbs the original
// tree; the walkers that have met the same keys so far lie side by side, and are one candidate.
class tree_inverter {
public:
    tree_inverter(const call_tree& tree, tree_limits limits) : tree_(tree), limits_(limits) {
        for (u32 at = 1; at < tree.size(); ++at)
            if (tree[at].self.rank() > 0)
                walkers_.push_back({tree[at].key, at, at});
    }

    call_tree invert() {
        call_tree inverted{{.total = tree_[0].total}};
        offer_children(0, 0, walkers_.size());
        while (!candidates_.empty() && inverted.size() < limits_.most_nodes) {
            const candidate best = candidates_.top();
            candidates_.pop();
            tree_node node{best.parent, walkers_[best.begin].key, {}, best.total};
            for (walker& each : std::span(walkers_).subspan(best.begin, best.end - best.begin)) {
                each.at = tree_[each.at].parent;
                each.key = tree_[each.at].key;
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
        u32 key; // of `at`
        u32 start;
        u32 at;

        auto operator<=>(const walker&) const = default;
    };

    struct candidate {
        tally total;
        u32 parent;
        u32 first_start; // breaks ties, whatever the keys are
        u32 begin;
        u32 end;

        bool operator<(const candidate& other) const {
            return std::pair(total.rank(), other.first_start) < std::pair(other.total.rank(), first_start);
        }
    };

    void offer_children(u32 parent, u32 begin, u32 end) {
        std::sort(walkers_.begin() + begin, walkers_.begin() + end);
        while (begin < end && walkers_[begin].key != no_key) {
            candidate next{{}, parent, walkers_[begin].start, begin, begin};
            for (; next.end < end && walkers_[next.end].key == walkers_[begin].key; ++next.end)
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

} // namespace

call_tree merge_stacks(const report& built, const tree_keys& keys, std::span<const weighted_sample> samples,
                       std::vector<u32>* ends) {
    tree_merger merger(built, keys);
    for (const auto& [sample, value] : samples) {
        const u32 end = value.rank() > 0 ? merger.add(*sample, value) : 0;
        if (ends != nullptr)
            ends->push_back(end);
    }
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

} // namespace opsift
