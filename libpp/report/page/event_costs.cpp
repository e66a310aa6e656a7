#include "libpp/report/page/event_costs.h"

#include "libutil++/hash.h"

#include <algorithm>
#include <tuple>

namespace opsift {
namespace {

std::vector<stack_cost> cost_stacks(const page_layout& page, measure_id of, workers pool) {
    const std::vector<stack_sample>& samples = page.built.stacks->samples;
    std::vector<stack_cost> costs;
    for (size_t at = 0; at < samples.size(); ++at) {
        const stack_sample& sample = samples[at];
        const u64 weight = page.built.weight(sample.of, sample.value);
        if (page.built.classes[sample.of].measure != of || weight == 0)
            continue;
        const u64 node = page.tree.moved_to[page.whole.ends[at]];
        const u64 row = node * page.parts.parts.size() + page.parts.of_class[sample.of];
        costs.push_back({row * (page.buckets.count() + 1) + page.buckets.of(sample.when), weight});
    }
    // Entries that tie are added up, so their order does not matter.
    parallel_sort(pool, costs, [](const stack_cost& left, const stack_cost& right) {
        return left.position < right.position;
    });
    size_t kept = 0;
    for (const stack_cost& next : costs) {
        if (kept != 0 && costs[kept - 1].position == next.position)
            costs[kept - 1].weight += next.weight;
        else
            costs[kept++] = next;
    }
    costs.resize(kept);
    return costs;
}

void add_edges(const page_layout& page, measure_id of, event_costs& made) {
    hash_map<std::tuple<u32, u32, u32>, size_t> positions;
    for (const call_sample& edge : page.built.stacks->calls) {
        const u64 weight = page.built.weight(edge.of, edge.value);
        if (page.built.classes[edge.of].measure != of || weight == 0)
            continue;
        const call_cost call{index_of(edge.caller.symbol), index_of(edge.callee),
                             page.parts.of_class[edge.of]};
        const auto [known, is_new] =
            positions.try_emplace({call.caller, call.callee, call.part}, made.calls.size());
        if (is_new)
            made.calls.push_back(call);
        made.calls[known->second].weight += weight;
    }
}

std::vector<std::pair<u32, cost>> cost_keys(const report& built, measure_id of, keyed_frames frames) {
    inclusive_costs sums(std::move(frames));
    for (const stack_sample& sample : built.stacks->samples)
        if (const u64 weight = built.weight(sample.of, sample.value);
            weight != 0 && built.classes[sample.of].measure == of)
            sums.add(index_of(sample.stack), {.period = weight});
    return sums.take();
}

void add_whole_stacks(const page_layout& page, measure_id of, event_costs& made) {
    keyed_frames frames =
        key_frames(page.built.stacks->nodes, page.built.symbols.size(), &stack_node::symbol);
    for (const auto& [key, sum] : cost_keys(page.built, of, frames))
        if (page.tree.has_key[key])
            made.inclusive.emplace_back(key, sum.period);
    const std::vector<std::pair<u32, u32>> ends = key_by_calls(frames);
    for (const auto& [key, sum] : cost_keys(page.built, of, std::move(frames)))
        if (const auto [caller, callee] = ends[key]; caller != no_key)
            made.calls.push_back({caller, callee, 0, sum.period});
}

} // namespace

event_costs cost_event(const page_layout& page, measure_id of, size_t most_calls, workers pool) {
    event_costs made{.stacks = cost_stacks(page, of, pool)};
    if (!page.built.stacks->has_callers())
        add_edges(page, of, made);
    else if (page.tree.has_gaps)
        add_whole_stacks(page, of, made);

    const size_t count = made.calls.size();
    std::erase_if(made.calls, [&](const call_cost& call) {
        return !page.tree.has_key[call.caller] || !page.tree.has_key[call.callee];
    });
    std::ranges::stable_sort(made.calls, std::greater(), &call_cost::weight);
    made.calls.resize(std::min(made.calls.size(), most_calls));
    made.calls_left_out = count - made.calls.size();
    return made;
}

} // namespace opsift
