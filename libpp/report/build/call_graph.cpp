// Callers and callees. An arc counts once a sample; a session's arcs come counted already.
#include "libpp/report/build/row_finder.h"
#include "libpp/report/costs.h"
#include "libpp/report/order.h"

#include <array>
#include <tuple>

namespace opsift {
namespace {

struct call {
    u32 caller;
    u32 callee;
    class_cost sum;
};

std::vector<call> count_calls(const report_input& in, report& built) {
    struct tally {
        u32 index;       // in `calls`
        u32 last_sample; // that was added
    };
    row_finder rows(in.arranged, built);
    hash_map<std::array<u64, 2>, tally, hash_bytes> known;
    std::vector<call> calls;
    const auto is_foreign = [&](const stack_sample& entry, node_id id) {
        return in.options.excludes_dependent &&
               in.arranged.identity.same_name[built.symbols[built.nodes[id].symbol].image] != entry.app;
    };
    const auto row_of = [&](const stack_sample& entry, node_id id) {
        return rows.row_of(entry.app, built.nodes[id].symbol);
    };
    for (u32 number = 0; number < built.stacks.size(); ++number) {
        const stack_sample& entry = built.stacks[number];
        for (node_id inner = entry.stack; built.nodes[inner].parent != no<node_id>;
             inner = built.nodes[inner].parent) {
            const node_id outer = built.nodes[inner].parent;
            if (is_foreign(entry, inner) || is_foreign(entry, outer))
                continue;
            const call next{row_of(entry, outer), row_of(entry, inner), {entry.value, entry.of}};
            // Each arc of a session comes once, and needs no looking up. Equal calls are added up later.
            if (entry.is_arc) {
                calls.push_back(next);
                continue;
            }
            const auto [found, is_new] =
                known.try_emplace({pair_key(next.caller, next.callee), index_of(entry.of)},
                                  tally{static_cast<u32>(calls.size()), number});
            if (is_new)
                calls.push_back(next);
            else if (std::exchange(found->second.last_sample, number) != number)
                calls[found->second.index].sum.value += entry.value;
        }
    }
    return calls;
}

// Gives each row room for its arcs and its own line among the callees, and fills it.
void link_rows(std::span<const std::pair<u32, arc>> callees, report& built) {
    for (const auto& [caller, link] : callees) {
        ++built.rows[caller].callees.count;
        ++built.rows[link.row].callers.count;
    }
    u32 next = 0;
    for (row& owner : built.rows) {
        owner.callers.first = next;
        next += std::exchange(owner.callers.count, 0);
        owner.callees.first = next;
        next += std::exchange(owner.callees.count, 0) + 1;
    }
    built.arcs.resize(next);
    const auto append = [&](run<arc>& list, const arc& link) {
        built.arcs[list.first + list.count++] = link;
    };
    for (const auto& [caller, link] : callees) {
        append(built.rows[caller].callees, link);
        append(built.rows[link.row].callers, {caller, false, link.costs});
    }

    class_sums sums(built.classes.size());
    const auto total_of = [&](run<arc> list) {
        if (list.count == 1)
            return built.arcs[list.first].costs;
        for (const arc& link : built[list])
            sums.add(built[link.costs]);
        return sums.take(built.costs);
    };
    for (u32 index = 0; index < built.rows.size(); ++index) {
        row& owner = built.rows[index];
        append(owner.callees, {index, true, owner.costs});
        owner.callers_total = total_of(owner.callers);
        owner.callees_total = total_of(owner.callees);
    }
}

void order_list(report& built, run<arc>& list, run<class_cost> total, bool is_callers, double threshold) {
    const std::span<arc> links = std::span(built.arcs).subspan(list.first, list.count);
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

void add_call_graph(const report_input& in, report& built) {
    std::vector<call> calls = count_calls(in, built);
    parallel_sort(in.options.pool, calls, [](const call& left, const call& right) {
        return std::tie(left.caller, left.callee, left.sum.of) <
               std::tie(right.caller, right.callee, right.sum.of);
    });
    std::vector<std::pair<u32, arc>> callees;
    for (const call& next : calls) {
        if (callees.empty() || callees.back().first != next.caller ||
            callees.back().second.row != next.callee)
            callees.emplace_back(next.caller,
                                 arc{next.callee, false, {static_cast<u32>(built.costs.size()), 0}});
        run<class_cost>& costs = callees.back().second.costs;
        if (costs.count == 0 || built.costs.back().of != next.sum.of) {
            built.costs.push_back({.of = next.sum.of});
            ++costs.count;
        }
        built.costs.back().value += next.sum.value;
    }
    link_rows(callees, built);
}

void order_call_graph(const report_options& options, report& built) {
    parallel_ranges(options.pool, built.shown.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t at = begin; at < end; ++at) {
            row& owner = built.rows[built.shown[at]];
            order_list(built, owner.callers, owner.callers_total, true, options.threshold);
            order_list(built, owner.callees, owner.callees_total, false, options.threshold);
        }
    });
}

} // namespace opsift
