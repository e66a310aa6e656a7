// Callers and callees. An arc counts once a sample; edges come counted already.
#include "libpp/report/build/row_lookup.h"
#include "libpp/report/costs.h"
#include "libpp/report/order.h"
#include "libpp/report/stacks/inclusive_costs.h"

#include <tuple>

namespace opsift {
namespace {

struct call {
    u32 caller;
    u32 callee;
    class_cost sum;
};

std::vector<call> count_calls(const report_input& in, const stack_table& stacks, report& built) {
    row_lookup rows(in.named.identity, built);
    std::vector<call> calls;
    const auto add = [&](image_id app, symbol_id caller, symbol_id callee, const class_cost& sum) {
        const auto is_left = [&](symbol_id end) {
            return !in.asked.excludes_dependent ||
                   in.named.identity.same_name[built.symbols[end].image] == app;
        };
        if (is_left(caller) && is_left(callee))
            calls.push_back({rows.row_of(app, caller), rows.row_of(app, callee), sum});
    };
    // Equal calls are added up later.
    calls.reserve(in.named.edges.size());
    for (const named_edge& entry : in.named.edges)
        add(in.named.identity.same_name[in.named.source->edges[entry.slice].key.app], entry.caller,
            entry.callee, {entry.value, in.arranged.edges[entry.slice].of});
    if (!stacks.has_callers())
        return calls;

    keyed_frames frames = key_frames(stacks.nodes, built.symbols.size(), &stack_node::symbol);
    const std::vector<std::pair<u32, u32>> ends = key_by_calls(frames);
    inclusive_costs sums(std::move(frames));
    const auto group_of = [&](const stack_sample& sample) {
        return pair_key(sample.of, in.named.identity.rank[sample.app]);
    };
    sums.add_groups(stacks.samples, group_of, [&](const stack_sample& member) {
        for (const auto& [key, sum] : sums.take())
            if (const auto [caller, callee] = ends[key]; caller != no_key)
                add(member.app, symbol_id{caller}, symbol_id{callee}, {sum, member.of});
    });
    return calls;
}

// Gives each row room for its arcs and its own line among the callees, and fills it.
void link_rows(std::span<const std::pair<u32, arc>> callees, report& built) {
    std::vector<row_calls>& rows =
        built.graph.emplace(call_graph{std::vector<row_calls>(built.rows.size())}).of_rows;
    std::vector<arc>& arcs = built.graph->arcs;
    for (const auto& [caller, link] : callees) {
        ++rows[caller].callees.count;
        ++rows[link.row].callers.count;
    }
    u32 next = 0;
    for (row_calls& owner : rows) {
        owner.callers.first = next;
        next += std::exchange(owner.callers.count, 0);
        owner.callees.first = next;
        next += std::exchange(owner.callees.count, 0) + 1;
    }
    arcs.resize(next);
    const auto append = [&](stretch<arc>& list, const arc& link) { arcs[list.first + list.count++] = link; };
    for (const auto& [caller, link] : callees) {
        append(rows[caller].callees, link);
        append(rows[link.row].callers, {caller, false, link.costs});
    }

    class_sums sums(built.classes.size());
    const auto total_of = [&](stretch<arc> list) {
        if (list.count == 1)
            return arcs[list.first].costs;
        for (const arc& link : built[list])
            sums.add(built[link.costs]);
        return sums.take(built.costs);
    };
    for (u32 index = 0; index < built.rows.size(); ++index) {
        row_calls& owner = rows[index];
        append(owner.callees, {index, true, built.rows[index].costs});
        owner.callers_total = total_of(owner.callers);
        owner.callees_total = total_of(owner.callees);
    }
}

void order_list(report& built, stretch<arc>& list, stretch<class_cost> total, bool is_callers,
                double threshold) {
    const std::span<arc> links = std::span(built.graph->arcs).subspan(list.first, list.count);
    const auto weight_of = [&](const arc& link) {
        const u64 weight = first_class_weight(built, link.costs);
        return std::pair(is_callers ? weight : ~weight, link.is_self);
    };
    std::ranges::sort(links, [&](const arc& left, const arc& right) {
        return weight_of(left) != weight_of(right) ? weight_of(left) < weight_of(right)
                                                   : wins_tie(built, left.row, right.row);
    });
    const auto is_small = [&](const arc& link) {
        return !reaches(built, link.costs, threshold, [&](class_id of) { return built.cost_in(total, of); });
    };
    // Callers all stay if none would be left, only to match OProfile.
    if (!is_callers || !std::ranges::all_of(links, is_small))
        list.count -= static_cast<u32>(std::ranges::remove_if(links, is_small).size());
}

} // namespace

void add_call_graph(const report_input& in, const stack_table& stacks, report& built) {
    std::vector<call> calls = count_calls(in, stacks, built);
    parallel_sort(in.asked.pool, calls, [](const call& left, const call& right) {
        return std::tie(left.caller, left.callee, left.sum.of) <
               std::tie(right.caller, right.callee, right.sum.of);
    });
    std::vector<std::pair<u32, arc>> callees;
    for (const call& next : calls) {
        if (callees.empty() || callees.back().first != next.caller ||
            callees.back().second.row != next.callee)
            callees.emplace_back(next.caller,
                                 arc{next.callee, false, {static_cast<u32>(built.costs.size()), 0}});
        stretch<class_cost>& costs = callees.back().second.costs;
        if (costs.count == 0 || built.costs.back().of != next.sum.of) {
            built.costs.push_back({.of = next.sum.of});
            ++costs.count;
        }
        built.costs.back().value += next.sum.value;
    }
    link_rows(callees, built);
}

void order_call_graph(const query& options, report& built) {
    parallel_ranges(options.pool, built.shown.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t at = begin; at < end; ++at) {
            row_calls& owner = built.graph->of_rows[built.shown[at]];
            order_list(built, owner.callers, owner.callers_total, true, options.threshold);
            order_list(built, owner.callees, owner.callees_total, false, options.threshold);
        }
    });
}

} // namespace opsift
