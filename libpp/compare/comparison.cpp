// Each event's costs are gathered as (symbol, run, cost) entries, only where a run has samples, and sorted.
#include "libpp/compare/comparison.h"

#include "libpp/compare/paired_events.h"
#include "libpp/compare/paired_symbols.h"
#include "libpp/report/selection.h"
#include "libutil++/error.h"

#include <cmath>
#include <map>

namespace opsift {
namespace {

struct run_cost {
    u32 symbol = 0;
    u32 run = 0;
    cost value;
};

// For each node, the nearest one at or above it whose paired symbol no caller has. Following these, a stack
// counts once for a function, however deep it recurses and even if it calls its own ".part.0".
id_vector<node_id, node_id> link_outermost(const report& all_runs, const paired_symbols& paired) {
    std::vector<u32> parents;
    std::vector<u32> keys;
    for (const stack_node& node : all_runs.stacks->nodes) {
        parents.push_back(index_of(node.parent));
        keys.push_back(paired.of_symbol[node.symbol]);
    }
    const std::vector<bool> is_outermost = find_outermost(parents, keys, paired.symbols.size());
    id_vector<node_id, node_id> links;
    for (const node_id id : all_runs.stacks->nodes.ids())
        links.add(is_outermost[index_of(id)] ? id : links[all_runs.stacks->nodes[id].parent]);
    return links;
}

std::optional<estimate> compare_durations(const profile& samples, const run_table& runs) {
    std::vector<cost> durations(runs.names.size());
    for (const input_id id : samples.inputs.ids()) {
        // A clock has no sampling noise to speak of: every nanosecond is counted.
        const u64 duration = samples.inputs[id].duration_ns;
        if (duration == 0)
            return std::nullopt;
        durations[runs.of_input[id]] += {duration, duration};
    }
    const both_sides sides{summarize_runs(std::span(durations).first(runs.baselines), 1),
                           summarize_runs(std::span(durations).subspan(runs.baselines), 1)};
    return estimate_changes({&sides, 1}, comparison_risk, {}, {}).front();
}

class comparer {
public:
    comparer(const report& all_runs, run_table runs, const comparison_options& options,
             const symbol_finder& files)
        : all_runs_(all_runs), options_(options), runs_(std::move(runs)),
          events_(pair_events(all_runs, runs_, options.content.weight)),
          paired_(pair_symbols(all_runs, runs_, options.content, files)), costs_(events_.size()),
          totals_(events_.size(), std::vector<cost>(runs_.names.size())) {}

    comparison compare() && {
        gather_self_costs();
        if (options_.is_inclusive)
            gather_inclusive_costs();
        // A mistyped name must not make a gate that cannot fail.
        if (std::ranges::all_of(costs_, &std::vector<run_cost>::empty))
            fail("no symbol of any run is left after --include-symbols and --exclude-symbols");
        id_vector<measure_id, u64> samples_left(events_.size());
        for (const measure_id id : events_.ids()) {
            events_[id].decimals = all_runs_.measures[id].counted.decimals;
            finish_rows(estimate_rows(all_runs_.measures[id], costs_[id], totals_[id]), events_[id]);
            for (const cost& total : totals_[id])
                samples_left[id] += total.samples;
        }
        if (options_.wants_trees)
            add_trees();
        comparison result{.runs = runs_,
                          .is_inclusive = options_.is_inclusive,
                          .limit = options_.limit,
                          .symbols = std::move(paired_.symbols),
                          .renamed = std::move(paired_.images.renamed),
                          .elapsed = compare_durations(*all_runs_.source, runs_),
                          .selection = describe_selection(all_runs_, samples_left)};
        std::ranges::move(events_, std::back_inserter(result.events));
        std::ranges::sort(result.events, {}, &compared_event::name);
        return result;
    }

private:
    u32 run_of(class_id of) const { return runs_.of_input[all_runs_.classes[of].input]; }

    measure_id event_of(class_id of) const { return all_runs_.classes[of].measure; }

    cost weighed(const cost& value) const {
        return options_.content.weight == weighting::samples ? cost{value.samples, value.samples} : value;
    }

    // As in any report, the symbol filters change the total unless costs are inclusive.
    bool is_counted(symbol_id leaf) const {
        return options_.is_inclusive || paired_.is_selected[paired_.of_symbol[leaf]];
    }

    void gather_self_costs() {
        for (const row& entry : all_runs_.rows) {
            if (!is_counted(entry.symbol))
                continue;
            for (const auto& [value, of] : all_runs_[entry.costs]) {
                totals_[event_of(of)][run_of(of)] += weighed(value);
                if (!options_.is_inclusive)
                    costs_[event_of(of)].push_back(
                        {paired_.of_symbol[entry.symbol], run_of(of), weighed(value)});
            }
        }
    }

    void gather_inclusive_costs() {
        const id_vector<node_id, node_id> links = link_outermost(all_runs_, paired_);
        id_vector<class_id, std::vector<const stack_sample*>> samples(all_runs_.classes.size());
        for (const stack_sample& sample : all_runs_.stacks->samples)
            samples[sample.of].push_back(&sample);

        id_vector<class_id, std::vector<run_cost>> found(samples.size());
        parallel_for(options_.content.pool, samples.size(), [&](size_t task) {
            const auto of = static_cast<class_id>(task);
            std::vector<cost> sums(paired_.symbols.size());
            for (const stack_sample* sample : samples[of])
                for (node_id id = sample->stack; id != no<node_id>;) {
                    const stack_node& node = all_runs_.stacks->nodes[links[id]];
                    sums[paired_.of_symbol[node.symbol]] += sample->value;
                    id = node.parent;
                }
            for (u32 index = 0; index < sums.size(); ++index)
                if (!sums[index].is_zero() && paired_.is_selected[index])
                    found[of].push_back({index, run_of(of), weighed(sums[index])});
        });
        for (const class_id of : found.ids())
            std::ranges::copy(std::exchange(found[of], {}), std::back_inserter(costs_[event_of(of)]));
    }

    both_sides summarize(std::span<const cost> by_run, const both_sides& usual) const {
        return {summarize_runs(by_run.first(runs_.baselines), usual.baseline.sample_period),
                summarize_runs(by_run.subspan(runs_.baselines), usual.candidate.sample_period)};
    }

    static event_traits traits_of(const measure& compared, const both_sides& whole) {
        // Stored as pprof, weights no longer say that they are no counts, but each still stands for itself.
        const bool is_weight = !compared.counted.counts_samples ||
                               (compared.counted.count.value_or(1) == 1 && whole.baseline.sample_period == 1);
        return {.follows_speed = !compared.counted.counts_work && compared.counted.unit != "bytes",
                .counts_samples = !is_weight};
    }

    // The total comes first, and the rest by symbol.
    std::vector<compared_row> estimate_rows(const measure& compared, std::vector<run_cost>& costs,
                                            std::span<const cost> totals) const {
        // A side without any sample is taken to have the other's rate.
        const both_sides own = summarize(totals, {});
        const both_sides whole = summarize(totals, {own.candidate, own.baseline});

        parallel_sort(options_.content.pool, costs,
                      [](const run_cost& left, const run_cost& right) { return left.symbol < right.symbol; });
        std::vector<both_sides> sides{whole};
        std::vector<compared_row> rows{{{}, total_symbol}};
        std::vector<cost> by_run(totals.size());
        for (size_t at = 0; at < costs.size(); ++at) {
            by_run[costs[at].run] += costs[at].value;
            if (at + 1 < costs.size() && costs[at + 1].symbol == costs[at].symbol)
                continue;
            sides.push_back(summarize(by_run, whole));
            rows.push_back({{}, costs[at].symbol});
            std::ranges::fill(by_run, cost{});
        }

        const double risk = comparison_risk / static_cast<double>(events_.size());
        const std::vector<estimate> estimates =
            estimate_changes(sides, risk, traits_of(compared, whole), options_.content.pool);
        for (size_t at = 0; at < rows.size(); ++at)
            rows[at] = {estimates[at], rows[at].symbol};
        return rows;
    }

    // The threshold only shortens the list: it changes no interval, and hides nothing that fails the gate.
    void finish_rows(std::vector<compared_row> rows, compared_event& target) const {
        const double scale = std::pow(10.0, target.decimals);
        for (compared_row& entry : rows)
            for (double* figure : {&entry.baseline, &entry.candidate, &entry.change, &entry.low, &entry.high})
                *figure /= scale;
        const double whole = rows.front().baseline;
        for (compared_row& entry : rows)
            entry.fails_gate =
                options_.limit && entry.low > 0 && 100 * entry.change > *options_.limit * whole;
        target.total = rows.front();
        target.below_threshold = std::erase_if(rows, [&](const compared_row& entry) {
            return entry.symbol != total_symbol && !entry.fails_gate &&
                   100 * std::abs(entry.change) < options_.content.threshold * whole;
        });
        std::ranges::stable_sort(rows, std::greater(),
                                 [](const compared_row& entry) { return std::abs(entry.change); });
        target.rows = std::move(rows);
    }

    // Stacks go under their program, and where no sample has a caller, under their image too.
    void add_trees() {
        const bool is_flat = !all_runs_.stacks->has_callers();
        id_vector<measure_id, std::vector<weighted_stack>> stacks(events_.size());
        for (const stack_sample& sample : all_runs_.stacks->samples) {
            const symbol_id leaf = all_runs_.stacks->nodes[sample.stack].symbol;
            if (!is_counted(leaf))
                continue;
            const u64 weight = weighed(sample.value).period;
            stacks[event_of(sample.of)].push_back(
                {{group_frame(sample.app), is_flat ? group_frame(all_runs_.symbols[leaf].image) : no_frame},
                 sample.stack,
                 run_of(sample.of) < runs_.baselines ? tally{0, weight} : tally{weight, 0}});
        }
        for (const measure_id id : stacks.ids())
            events_[id].tree = merge_stacks(all_runs_.stacks->nodes, paired_.of_symbol, stacks[id]);
    }

    u32 group_frame(image_id id) {
        const std::string_view name = paired_.images.names[id];
        if (name == unknown_image)
            return no_frame;
        const auto [known, is_new] = group_frames_.try_emplace(name, paired_.symbols.size());
        if (is_new)
            paired_.symbols.push_back({"", std::string(name)});
        return known->second;
    }

    const report& all_runs_;
    const comparison_options& options_;
    run_table runs_;
    id_vector<measure_id, compared_event> events_;
    paired_symbols paired_;
    id_vector<measure_id, std::vector<run_cost>> costs_;
    id_vector<measure_id, std::vector<cost>> totals_; // by run
    std::map<std::string_view, u32> group_frames_;
};

} // namespace

size_t comparison::gate_failures() const {
    size_t count = 0;
    for (const compared_event& entry : events)
        count += std::ranges::count_if(entry.rows, &compared_row::fails_gate);
    return count;
}

query options_for_runs(const comparison_options& options) {
    query all_runs{
        .parts = {report_part::symbols},
        .filters = options.content.filters,
        .arranging = {.kept = {.input = true},
                      .measures = {.merges_unit_masks = options.content.arranging.measures.merges_unit_masks,
                                   .pools_session_rates = true},
                      .merges_libraries = true},
        .weight = weighting::period,
        // Only patterns need the printed names.
        .demangle = options.content.filters.any() ? options.content.demangle : demangling::none,
        .pool = options.content.pool};
    all_runs.parts.add(report_part::stacks, options.is_inclusive || options.wants_trees);
    return all_runs;
}

comparison compare_runs(const report& all_runs, run_table runs, const comparison_options& options,
                        const symbol_finder& files) {
    return comparer(all_runs, std::move(runs), options, files).compare();
}

} // namespace opsift
