// Class by class and app by app, costs are added up the tree of stacks. A node counts for its symbol unless
// a caller has the same symbol, so a sample counts once however deep the recursion.
#include "libpp/report/build/row_finder.h"
#include "libpp/report/stacks/subtree_sums.h"

namespace opsift {

void add_inclusive_costs(const report_input& in, const stack_table& stacks, report& built) {
    std::vector<std::pair<u64, u32>> order;
    for (u32 index = 0; index < stacks.samples.size(); ++index)
        order.emplace_back(
            pair_key(stacks.samples[index].of, in.named.identity.rank[stacks.samples[index].app]), index);
    parallel_sort(in.asked.pool, order, std::less());

    const std::vector<bool> is_outermost = find_outermost(stacks, built.symbols.size());
    row_finder rows(in.named.identity, built);
    subtree_sums sums(stacks);
    std::vector<std::pair<u32, class_cost>> found;
    std::vector<u32> latest; // of each row, in `found`
    for (size_t at = 0; at < order.size(); ++at) {
        const stack_sample& entry = stacks.samples[order[at].second];
        sums.add(entry);
        if (at + 1 < order.size() && order[at + 1].first == order[at].first)
            continue;
        sums.drain([&](node_id id, const cost& sum) {
            if (!is_outermost[index_of(id)])
                return;
            const u32 index = rows.row_of(entry.app, stacks.nodes[id].symbol);
            latest.resize(built.rows.size(), ~u32{0});
            if (latest[index] == ~u32{0} || found[latest[index]].second.of != entry.of) {
                latest[index] = static_cast<u32>(found.size());
                found.emplace_back(index, class_cost{.of = entry.of});
            }
            found[latest[index]].second.value += sum;
        });
    }

    std::vector<stretch<class_cost>>& inclusive = built.inclusive.emplace(built.rows.size());
    for (const auto& [index, sum] : found)
        ++inclusive[index].count;
    auto next = static_cast<u32>(built.costs.size());
    for (stretch<class_cost>& costs : inclusive) {
        costs.first = next;
        next += std::exchange(costs.count, 0);
    }
    built.costs.resize(next);
    for (const auto& [index, sum] : found) {
        stretch<class_cost>& costs = inclusive[index];
        built.costs[costs.first + costs.count++] = sum;
    }
}

} // namespace opsift
