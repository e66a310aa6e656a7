#include "libpp/compare/pairing.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <set>

namespace opsift {
namespace {

using name_set = std::set<std::string>;

std::string listed(const name_set& names) {
    return names.empty() ? "none that was selected" : join(std::vector(names.begin(), names.end()), ", ");
}

// `counted` has each run's events, even those of which it took no sample.
void check_same_events(const name_set& compared, const std::vector<name_set>& counted,
                       const run_table& runs) {
    for (const std::string& name : compared) {
        const auto has_it = [&](const name_set& names) { return names.contains(name); };
        const auto without = std::ranges::find_if_not(counted, has_it);
        if (without == counted.end())
            continue;
        const auto with = std::ranges::find_if(counted, has_it);
        const bool shares_one =
            std::ranges::any_of(*with, [&](const auto& next) { return without->contains(next); });
        fail("the runs cannot be compared, as their events differ: {} has {}, and {} has {}\n{}",
             runs.names[with - counted.begin()], listed(*with), runs.names[without - counted.begin()],
             listed(*without),
             shares_one ? "Choose those that all have with event:NAME."
                        : "Record the same event on both sides.");
    }
}

std::string rate_of(const report& all_runs, class_id of) {
    const profile_class& column = all_runs.classes[of];
    if (column.count)
        return fmt::format("period {}", *column.count);
    for (const event_facts& facts : all_runs.source->inputs[column.input].events)
        if (std::ranges::count(all_runs.measure_of(of).spellings, facts.name) != 0)
            return facts.rate;
    return "";
}

void check_same_rate(const report& all_runs, const measure& compared, std::string_view advice) {
    std::string known;
    for (const class_id of : compared.classes) {
        const std::string next = rate_of(all_runs, of);
        if (!known.empty() && !next.empty() && known != next)
            fail("the runs cannot be compared: {} is counted with {} in one and {} in another\n{}",
                 compared.family, known, next, advice);
        if (known.empty())
            known = next;
    }
}

// An input that has no periods counts 1 a sample, which beside real times would pass for a huge change.
void check_periods(const report& all_runs, const run_table& runs, const measure& compared) {
    const auto has_periods = [&](class_id of) {
        return all_runs.totals[of].period != all_runs.totals[of].samples;
    };
    const auto without = std::ranges::find_if_not(compared.classes, has_periods);
    if (compared.counted.unit == "nanoseconds" && without != compared.classes.end() &&
        std::ranges::any_of(compared.classes, has_periods))
        fail("the runs cannot be compared: {} does not say how much time a sample of {} stands for\n"
             "If all were taken at one rate, compare with --weight=samples.",
             runs.names[runs.of_input[all_runs.classes[*without].input]], compared.family);
    if (!compared.counted.has_periods)
        check_same_rate(all_runs, compared, "Print the periods with perf script -F +period.");
}

} // namespace

id_vector<measure_id, compared_event> pair_events(const report& all_runs, const run_table& runs,
                                                  weighting weight) {
    name_set compared;
    std::vector<name_set> counted(runs.names.size());
    for (const profile_class& column : all_runs.classes) {
        const std::string& family = all_runs.measures[column.measure].family;
        compared.insert(family);
        counted[runs.of_input[column.input]].insert(family);
    }
    for (const input_id id : all_runs.source->inputs.ids())
        for (const event_facts& facts : all_runs.source->inputs[id].events)
            counted[runs.of_input[id]].insert(compared.contains(facts.name) ? facts.name : facts.family);
    check_same_events(compared, counted, runs);

    id_vector<measure_id, compared_event> events;
    for (const measure& next : all_runs.measures) {
        if (weight == weighting::samples)
            check_same_rate(all_runs, next, "Leave out --weight=samples: periods compare at any rate.");
        else
            check_periods(all_runs, runs, next);
        const bool is_samples = weight == weighting::samples || next.family == unnamed_event;
        events.add({next.family,
                    is_samples                  ? "samples"
                    : next.counted.unit.empty() ? "events"
                                                : next.counted.unit,
                    next.counted.is_cpu_time, next.counted.is_exact});
    }
    return events;
}

} // namespace opsift
