#include "libpp/report/overview/waits.h"

#include "libpp/report/costs.h"

#include <algorithm>
#include <map>

namespace opsift {
namespace {

// Of the critical path, from which waits are worth their rows.
constexpr double much_waiting = 0.25;

bool is_wait(const report& built, symbol_id id) {
    return built.image_of(built.symbols[id].image).kind == image_kind::wait &&
           !is_among(built.symbols[id].raw_name, {running_state, unknown_state});
}

symbol_id waiting_function(const report& built, const stack_table& stacks, const symbol_roles& roles,
                           node_id state) {
    symbol_id innermost = no<symbol_id>;
    for (node_id at = state; at != no<node_id>; at = stacks.nodes[at].parent) {
        const symbol_id id = stacks.nodes[at].symbol;
        if (roles.is_own(id) && !is_waiting_call(built.symbols[id].raw_name))
            return id;
        if (innermost == no<symbol_id> && (roles.is_own(id) || roles[id] == frame_role::library))
            innermost = id;
    }
    return innermost;
}

std::optional<waiting> waits_of(const report& built, const symbol_roles& roles, time_event which) {
    const auto summed = std::ranges::find_if(
        built.measures, [&](const measure& each) { return each.counted.made_as == which; });
    if (summed == built.measures.end())
        return std::nullopt;
    const class_id of = summed->classes.front();
    std::map<std::pair<symbol_id, symbol_id>, cost> sums;
    if (const std::optional<stack_table>& stacks = built.stacks) {
        for (const stack_sample& sample : stacks->samples)
            if (const symbol_id state = stacks->nodes[sample.stack].symbol;
                sample.of == of && is_wait(built, state))
                sums[{state, waiting_function(built, *stacks, roles, sample.stack)}] += sample.value;
    } else {
        for (const row& entry : built.rows)
            if (is_wait(built, entry.symbol))
                sums[{entry.symbol, no<symbol_id>}] += built.cost_in(entry.costs, of);
    }
    waiting found{which, built.totals[of].period};
    for (const auto& [key, value] : sums) {
        found.causes.push_back({key.first, key.second, value});
        found.waits_ns += value.period;
    }
    std::ranges::stable_sort(found.causes, std::greater(),
                             [](const wait_cause& cause) { return cause.value.period; });
    return found;
}

} // namespace

std::optional<waiting> find_waiting(const report& built, const symbol_roles& roles, u64 duration_ns) {
    const std::optional<waiting> path = waits_of(built, roles, time_event::critical_path);
    const std::optional<waiting> threads = waits_of(built, roles, time_event::wall);
    const double on_path = path ? share(path->waits_ns, path->total_ns) : 0;
    const bool is_idle = threads && share(threads->waits_ns, threads->total_ns) > 0.5 &&
                         static_cast<double>(threads->total_ns - threads->waits_ns) <
                             few_cpus * static_cast<double>(duration_ns);
    // Without wakers, a main thread that waits for busy workers cannot be told from one that is held up.
    const bool follows_path =
        on_path >= much_waiting && (!threads || level_recorded(*built.source) == wait_level::wakers);
    if (on_path < much_waiting && !is_idle)
        return std::nullopt;
    std::optional<waiting> found = follows_path ? path : threads;
    if (found)
        found->is_most = follows_path ? on_path > 0.5 : is_idle;
    return found;
}

std::optional<wait_level> level_recorded(const profile& samples) {
    wait_level least = wait_level::wakers;
    for (const input& source : samples.inputs) {
        if (!source.format.starts_with("perf"))
            return std::nullopt;
        least = std::min(least, source.waits);
    }
    return std::ranges::any_of(samples.events, &event::sums_waits) ? std::max(least, wait_level::stacks)
                                                                   : least;
}

} // namespace opsift
