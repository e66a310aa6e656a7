#include "libpp/report/stacks/line_costs.h"

#include "libpp/report/stacks/inclusive_costs.h"

#include <tuple>

namespace opsift {
namespace {

// Returns the number of each symbol's function.
id_vector<symbol_id, u32> list_functions(const report& shown, std::vector<listed_function>& functions) {
    functions.emplace_back();
    for (const symbol_id id : shown.symbols.ids())
        functions.push_back({id, shown.symbols[id].start});
    std::ranges::sort(functions.begin() + 1, functions.end(), {}, [&](const listed_function& function) {
        const symbol& each = shown.symbols[function.symbol];
        const image& owner = shown.image_of(each.image);
        return std::tie(each.address, each.raw_name, owner.name, owner.build_id, each.kind);
    });
    id_vector<symbol_id, u32> numbers(shown.symbols.size());
    for (u32 at = 1; at < functions.size(); ++at)
        numbers[functions[at].symbol] = at;
    // Inputs that bring their own names know the lines of samples, but not where functions start.
    for (const stack_node& node : shown.stacks->nodes)
        if (source_line& start = functions[numbers[node.symbol]].start; start.file_name().empty())
            start.file = node.line.file;
    return numbers;
}

void gather_costs(const report& shown, line_costs_table& table) {
    const stack_table& stacks = *shown.stacks;
    const id_vector<symbol_id, u32> numbers = list_functions(shown, table.functions);
    const auto add = [&](const stack_node* frame, u32 callee, class_id of, u64 weight, u64 samples) {
        const u32 function = frame ? numbers[frame->symbol] : root_function;
        source_line where = frame ? frame->line : source_line{};
        if (where.file_name() == table.functions[function].start.file_name())
            where.file = nullptr;
        table.costs.push_back({function, callee, where, of, weight, samples});
    };
    for (const call_sample& call : stacks.calls)
        add(&call.caller, numbers[call.callee], call.of, shown.weight(call.of, call.value),
            call.value.samples);
    for (const stack_sample& sample : stacks.samples)
        add(&stacks.nodes[sample.stack], root_function, sample.of, shown.weight(sample.of, sample.value), 0);
    if (!stacks.has_callers())
        return;
    inclusive_costs sums(key_frames(stacks.nodes, shown.symbols.size(), &stack_node::symbol));
    sums.add_groups(stacks.samples, class_number, [&](const stack_sample& member) {
        sums.take_frames([&](u32 frame, const cost& sum, bool counts) {
            const stack_node& callee = stacks.nodes[node_id{frame}];
            add(callee.parent == no<node_id> ? nullptr : &stacks.nodes[callee.parent], numbers[callee.symbol],
                member.of, counts ? shown.weight(member.of, sum) : 0, sum.samples);
        });
    });
}

auto line_of(const line_entry& entry) {
    return std::tuple(entry.function, entry.where.file_name(), entry.where.line, entry.callee);
}

} // namespace

line_costs_table cost_lines(const report& shown, workers pool) {
    line_costs_table table;
    gather_costs(shown, table);
    std::vector<line_entry>& costs = table.costs;
    parallel_sort(pool, costs, [](const line_entry& left, const line_entry& right) {
        return std::pair(line_of(left), left.of) < std::pair(line_of(right), right.of);
    });
    u32 kept = 0;
    for (const line_entry& next : costs) {
        if (kept == 0 || line_of(next) != line_of(costs[kept - 1])) {
            table.lines.push_back({kept, 0});
        } else if (line_entry& last = costs[kept - 1]; last.of == next.of) {
            last.weight += next.weight;
            last.samples += next.samples;
            continue;
        }
        costs[kept++] = next;
        ++table.lines.back().count;
    }
    costs.resize(kept);
    return table;
}

} // namespace opsift
