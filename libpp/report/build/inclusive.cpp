#include "libpp/report/build/row_lookup.h"
#include "libpp/report/stacks/inclusive_costs.h"

namespace opsift {

void add_inclusive_costs(const report_input& in, const stack_table& stacks, report& built) {
    // Apps are kept apart where their rows are, so that a row gets one entry for each class.
    const auto group_of = [&](const stack_sample& sample) {
        return pair_key(sample.of, built.images_are_apps ? 0 : in.named.identity.rank[sample.app]);
    };
    row_lookup rows(in.named.identity, built);
    std::vector<std::pair<u32, class_cost>> found;
    inclusive_costs sums(key_frames(stacks.nodes, built.symbols.size(), &stack_node::symbol));
    sums.add_groups(stacks.samples, group_of, [&](const stack_sample& member) {
        for (const auto& [key, sum] : sums.take())
            found.emplace_back(rows.row_of(member.app, symbol_id{key}), class_cost{sum, member.of});
    });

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
