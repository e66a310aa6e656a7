// Class by class and app by app, costs are added up the tree of stacks. A node counts for its symbol unless
// a caller has the same symbol, so a sample counts once however deep the recursion.
#include "libpp/report/row_finder.h"

namespace opsift {
namespace {

// For each node, whether none of its callers has its symbol.
std::vector<bool> find_outermost(const report& built) {
    const auto count = static_cast<u32>(built.nodes.size());
    const auto node = [&](u32 index) -> const stack_node& {
        return built.nodes[static_cast<node_id>(index)];
    };
    // In depth-first order, a node's descendants are the `size` nodes that start with it.
    std::vector<u32> sizes(count, 1);
    for (u32 index = count; index-- > 0;)
        if (node(index).parent != no<node_id>)
            sizes[index_of(node(index).parent)] += sizes[index];
    std::vector<u32> depth_first(count);
    std::vector<u32> next_child(count);
    u32 next_root = 0;
    for (u32 index = 0; index < count; ++index) {
        u32& next = node(index).parent == no<node_id> ? next_root : next_child[index_of(node(index).parent)];
        depth_first[next] = index;
        next_child[index] = next + 1;
        next += sizes[index];
    }

    std::vector<bool> is_outermost(count);
    id_vector<symbol_id, u32> active_until(built.symbols.size());
    for (u32 position = 0; position < count; ++position) {
        const u32 index = depth_first[position];
        if (u32& until = active_until[node(index).symbol]; position >= until) {
            is_outermost[index] = true;
            until = position + sizes[index];
        }
    }
    return is_outermost;
}

// Adds up the costs below each node that some samples lead through, and touches no other.
class subtree_sums {
public:
    explicit subtree_sums(const report& built)
        : built_(built), sums_(built.nodes.size()), is_seen_(built.nodes.size()) {}

    void add(const stack_sample& entry) {
        sums_[entry.stack] += entry.value;
        const auto first = std::ssize(seen_);
        for (node_id id = entry.stack; id != no<node_id> && !is_seen_[index_of(id)];
             id = built_.nodes[id].parent) {
            is_seen_[index_of(id)] = true;
            seen_.push_back(id);
        }
        std::reverse(seen_.begin() + first, seen_.end());
    }

    // Calls visit(node, sum) for each, and starts again.
    template <class Visit>
    void drain(Visit visit) {
        for (; !seen_.empty(); seen_.pop_back()) {
            const node_id id = seen_.back();
            const cost sum = std::exchange(sums_[id], {});
            is_seen_[index_of(id)] = false;
            if (const node_id parent = built_.nodes[id].parent; parent != no<node_id>)
                sums_[parent] += sum;
            visit(id, sum);
        }
    }

private:
    const report& built_;
    id_vector<node_id, cost> sums_;
    std::vector<bool> is_seen_;
    std::vector<node_id> seen_; // parents first
};

} // namespace

void add_inclusive_costs(const report_input& in, report& built) {
    std::vector<std::pair<u64, u32>> order;
    for (u32 index = 0; index < built.stacks.size(); ++index)
        if (const stack_sample& entry = built.stacks[index]; !entry.is_arc)
            order.emplace_back(u64{index_of(entry.of)} << 32 | in.arranged.identity.rank[entry.app], index);
    parallel_sort(in.options.pool, order, std::less());

    const std::vector<bool> is_outermost = find_outermost(built);
    row_finder rows(in.arranged, built);
    subtree_sums sums(built);
    std::vector<std::pair<u32, class_cost>> found;
    std::vector<u32> latest; // of each row, in `found`
    for (size_t at = 0; at < order.size(); ++at) {
        const stack_sample& entry = built.stacks[order[at].second];
        sums.add(entry);
        if (at + 1 < order.size() && order[at + 1].first == order[at].first)
            continue;
        sums.drain([&](node_id id, const cost& sum) {
            if (!is_outermost[index_of(id)])
                return;
            const u32 index = rows.row_of(entry.app, built.nodes[id].symbol);
            latest.resize(built.rows.size(), ~u32{0});
            if (latest[index] == ~u32{0} || found[latest[index]].second.of != entry.of) {
                latest[index] = static_cast<u32>(found.size());
                found.emplace_back(index, class_cost{.of = entry.of});
            }
            found[latest[index]].second.value += sum;
        });
    }

    for (const auto& [index, sum] : found)
        ++built.rows[index].inclusive.count;
    auto next = static_cast<u32>(built.costs.size());
    for (row& owner : built.rows) {
        owner.inclusive.first = next;
        next += std::exchange(owner.inclusive.count, 0);
    }
    built.costs.resize(next);
    for (const auto& [index, sum] : found) {
        run<class_cost>& costs = built.rows[index].inclusive;
        built.costs[costs.first + costs.count++] = sum;
    }
}

} // namespace opsift
