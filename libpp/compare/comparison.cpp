// Each event's costs are gathered as (symbol, run, cost) entries, only where a run has samples, and sorted.
#include "libpp/compare/comparison.h"

#include "libpp/compare/pairing.h"
#include "libpp/report/selection.h"
#include "libutil++/error.h"

#include <cmath>
#include <map>
#include <tuple>

namespace opsift {
namespace {

struct run_cost {
    u32 symbol = 0;
    u32 run = 0;
    cost value;
};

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
        const group_query& by = options_.content.by;
        gather_self_costs();
        if (!by.keys.empty())
            gather_groups(by);
        else if (options_.is_inclusive)
            gather_inclusive_costs();
        // A mistyped name must not make a gate that cannot fail.
        if (std::ranges::all_of(costs_, &std::vector<run_cost>::empty))
            fail("no symbol of any run is left after --include-symbols and --exclude-symbols");
        for (const measure_id id : events_.ids()) {
            events_[id].decimals = all_runs_.measures[id].counted.decimals;
            finish_rows(estimate_rows(all_runs_.measures[id], costs_[id], totals_[id]), events_[id]);
        }
        if (options_.wants_trees)
            add_trees();
        comparison result{.runs = runs_,
                          .is_inclusive = options_.is_inclusive,
                          .limit = options_.limit,
                          .symbols = std::move(paired_.symbols),
                          .renamed = std::move(paired_.images.renamed),
                          .elapsed = compare_durations(*all_runs_.source, runs_),
                          .selection = describe_selection(all_runs_, costs_left()),
                          .by = by,
                          .further_keys = further_keys(by)};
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

    id_vector<measure_id, std::optional<cost>> costs_left() const {
        id_vector<measure_id, cost> sums(events_.size());
        for (const row& entry : all_runs_.rows)
            if (is_counted(entry.symbol))
                for (const auto& [value, of] : all_runs_[entry.costs])
                    sums[event_of(of)] += value;
        id_vector<measure_id, std::optional<cost>> left;
        for (const cost& sum : sums)
            left.add(sum);
        return left;
    }

    void gather_self_costs() {
        for (const row& entry : all_runs_.rows) {
            if (!is_counted(entry.symbol))
                continue;
            for (const auto& [value, of] : all_runs_[entry.costs]) {
                totals_[event_of(of)][run_of(of)] += weighed(value);
                if (!options_.is_inclusive && options_.content.by.keys.empty())
                    costs_[event_of(of)].push_back(
                        {paired_.of_symbol[entry.symbol], run_of(of), weighed(value)});
            }
        }
    }

    void gather_inclusive_costs() {
        const stack_table& stacks = *all_runs_.stacks;
        // By paired symbol, so that a stack counts once for a function even if it calls its own ".part.0".
        inclusive_costs sums(key_frames(stacks.nodes, paired_.symbols.size(), [&](const stack_node& node) {
            return paired_.of_symbol[node.symbol];
        }));
        sums.add_groups(stacks.samples, class_number, [&](const stack_sample& member) {
            for (const auto& [index, sum] : sums.take())
                if (!sum.is_zero() && paired_.is_selected[index])
                    costs_[event_of(member.of)].push_back({index, run_of(member.of), weighed(sum)});
        });
    }

    // From here on, the groups stand in the place of the symbols.
    void gather_groups(const group_query& by) {
        paired_groups groups = pair_groups(all_runs_, runs_, paired_, by, options_.content.pool);
        for (const group_cost& entry : groups.costs)
            costs_[event_of(entry.of)].push_back(
                {entry.group, run_of(entry.of), weighed(by.is_inclusive ? entry.inclusive : entry.self)});
        paired_.symbols = std::move(groups.rows);
    }

    bool is_measured(const measure& compared) const {
        return compared.counted.made_as && options_.content.weight != weighting::samples;
    }

    both_sides summarize(const measure& compared, std::span<const cost> by_run,
                         const both_sides& usual) const {
        if (compared.counted.is_exact)
            return {summarize_exact_runs(by_run.first(runs_.baselines)),
                    summarize_exact_runs(by_run.subspan(runs_.baselines))};
        const auto of_side = is_measured(compared) ? summarize_measured_runs : summarize_runs;
        return {of_side(by_run.first(runs_.baselines), usual.baseline.sample_period),
                of_side(by_run.subspan(runs_.baselines), usual.candidate.sample_period)};
    }

    // A side without any sample is taken to have the other's rate.
    both_sides summarize_total(const measure& compared, std::span<const cost> totals) const {
        if (compared.counted.is_exact)
            return summarize(compared, totals, {});
        std::vector<cost> sampled(totals.begin(), totals.end());
        if (is_measured(compared)) {
            std::ranges::fill(sampled, cost{});
            for (const row& entry : all_runs_.rows)
                for (const auto& [value, of] : all_runs_[entry.costs])
                    if (&all_runs_.measure_of(of) == &compared && value.samples != 0)
                        sampled[run_of(of)] += value;
        }
        const both_sides own = summarize({}, sampled, {});
        const both_sides usual = summarize({}, sampled, {own.candidate, own.baseline});
        if (!is_measured(compared))
            return usual;
        // Samples only share a thread's running time out, so they leave no doubt about all of it.
        sampled.assign(totals.begin(), totals.end());
        if (!options_.content.filters.any() && options_.content.included_symbols.empty() &&
            options_.content.excluded_symbols.empty())
            for (cost& run : sampled)
                run.samples = 0;
        return summarize(compared, sampled, usual);
    }

    static event_traits traits_of(const measure& compared, const both_sides& whole) {
        // Stored as pprof, weights no longer say that they are no counts, but each still stands for itself.
        const bool is_weight = !compared.counted.counts_samples ||
                               (compared.counted.count.value_or(1) == 1 && whole.baseline.sample_period == 1);
        return {.follows_speed = !compared.counted.counts_work && compared.counted.unit != "bytes",
                .counts_samples = !is_weight || compared.counted.made_as.has_value(),
                .is_exact = compared.counted.is_exact};
    }

    // The total comes first, and the rest by symbol.
    std::vector<compared_row> estimate_rows(const measure& compared, std::vector<run_cost>& costs,
                                            std::span<const cost> totals) const {
        const both_sides whole = summarize_total(compared, totals);
        parallel_sort(options_.content.pool, costs,
                      [](const run_cost& left, const run_cost& right) { return left.symbol < right.symbol; });
        std::vector<both_sides> sides{whole};
        std::vector<compared_row> rows{{{}, total_symbol}};
        std::vector<cost> by_run(totals.size());
        for (size_t at = 0; at < costs.size(); ++at) {
            by_run[costs[at].run] += costs[at].value;
            if (at + 1 < costs.size() && costs[at + 1].symbol == costs[at].symbol)
                continue;
            sides.push_back(summarize(compared, by_run, whole));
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
                *figure = std::round(*figure * 1000) / (1000 * scale);
        const double whole = rows.front().baseline;
        for (compared_row& entry : rows)
            entry.fails_gate =
                options_.limit && entry.low > 0 && 100 * entry.change > *options_.limit * whole;
        target.total = rows.front();
        const auto is_small = [&](const compared_row& entry) {
            return entry.symbol != total_symbol && !entry.fails_gate &&
                   100 * std::abs(entry.change) < options_.content.threshold * whole;
        };
        std::ranges::copy_if(rows, std::back_inserter(target.below_threshold), is_small);
        std::erase_if(rows, is_small);
        std::ranges::stable_sort(rows, std::greater(),
                                 [](const compared_row& entry) { return std::abs(entry.change); });
        target.rows = std::move(rows);
    }

    void add_trees() {
        tree_keys keys{.of_symbol = paired_.of_symbol, .is_flat = !all_runs_.stacks->has_callers()};
        std::map<std::string_view, u32> known{{unknown_image, no_key}};
        for (const std::string_view name : paired_.images.names) {
            const auto [found, is_new] = known.try_emplace(name, paired_.symbols.size());
            if (is_new)
                paired_.symbols.push_back({"", std::string(name)});
            keys.of_app.add(found->second);
        }
        keys.of_image = keys.of_app;

        id_vector<measure_id, std::vector<weighted_sample>> samples(events_.size());
        for (const stack_sample& sample : all_runs_.stacks->samples) {
            const u64 weight = weighed(sample.value).period;
            if (is_counted(all_runs_.stacks->nodes[sample.stack].symbol))
                samples[event_of(sample.of)].push_back(
                    {&sample, run_of(sample.of) < runs_.baselines ? tally{0, weight} : tally{weight, 0}});
        }
        for (const measure_id id : samples.ids())
            events_[id].tree = merge_stacks(all_runs_, keys, samples[id]);
    }

    const report& all_runs_;
    const comparison_options& options_;
    run_table runs_;
    id_vector<measure_id, compared_event> events_;
    paired_symbols paired_;
    id_vector<measure_id, std::vector<run_cost>> costs_;
    id_vector<measure_id, std::vector<cost>> totals_; // by run
};

} // namespace

std::vector<compared_row> compared_event::foremost_rows(size_t room) const {
    std::vector<compared_row> kept = rows;
    std::ranges::stable_sort(kept, {}, [](const compared_row& entry) {
        return std::tuple(entry.symbol != total_symbol, !entry.fails_gate, entry.found == verdict::same);
    });
    kept.resize(std::min(kept.size(), room));
    return kept;
}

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
    if (const group_query& by = options.content.by; !by.keys.empty()) {
        all_runs.parts = all_runs.parts | options.content.parts;
        all_runs.arranging.kept.comm = by.has(group_key::comm);
        all_runs.arranging.kept.cpu = by.has(group_key::cpu);
        all_runs.arranging.merges_libraries = !by.has(group_key::app);
    }
    return all_runs;
}

comparison compare_runs(const report& all_runs, run_table runs, const comparison_options& options,
                        const symbol_finder& files) {
    return comparer(all_runs, std::move(runs), options, files).compare();
}

} // namespace opsift
