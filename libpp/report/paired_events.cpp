#include "libpp/report/paired_events.h"

#include "libpp/report/stable_names.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <map>
#include <set>

namespace opsift {
namespace {

using name_set = std::set<std::string>;

class event_namer {
public:
    event_namer(const report& all_runs, const run_table& runs) {
        std::map<std::pair<u32, std::string>, std::string> spellings;
        for (const class_id of : all_runs.classes.ids()) {
            const profile_class& column = all_runs.classes[of];
            const std::string& name = all_runs.event_of(of).name;
            const std::string stable = stable_event_name(name);
            if (spellings.try_emplace({runs.of_input[column.input], stable}, name).first->second != name)
                ambiguous_.insert(stable);
            if (column.unit_mask)
                unit_masks_[name].insert(*column.unit_mask);
        }
    }

    // A pprof file keeps no unit mask, so one is told only where there are several.
    std::string operator()(const std::string& name, std::optional<u32> unit_mask = {}) const {
        const std::string stable = stable_event_name(name);
        const std::string& shown = ambiguous_.contains(stable) ? name : stable;
        return unit_mask && unit_masks_.at(name).size() > 1 ? with_unit_mask(shown, *unit_mask) : shown;
    }

private:
    name_set ambiguous_; // one run counted these at two rates, and adding those up would count twice
    std::map<std::string, std::set<u32>> unit_masks_;
};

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
    const event& counted = all_runs.event_of(of);
    if (counted.count)
        return fmt::format("period {}", *counted.count);
    const std::vector<event_facts>& facts = all_runs.source->inputs[all_runs.classes[of].input].events;
    const auto found = std::ranges::find(facts, counted.name, &event_facts::name);
    return found == facts.end() ? "" : found->rate;
}

// Keeps the one value that is not empty.
void agree(std::string& known, const std::string& next, const std::string& event, std::string_view advice) {
    if (!known.empty() && !next.empty() && known != next)
        fail("the runs cannot be compared: {} is counted with {} in one and {} in another{}", event, known,
             next, advice);
    if (known.empty())
        known = next;
}

// An input that has no periods counts 1 a sample, which beside real times would pass for a huge change.
void check_periods(const report& all_runs, const run_table& runs, const paired_events& paired) {
    const auto has_periods = [&](class_id of) {
        return all_runs.totals[of].period != all_runs.totals[of].samples;
    };
    std::vector<bool> is_timed(paired.events.size());
    for (const class_id of : all_runs.classes.ids())
        if (has_periods(of) && paired.events[paired.of_class[of]].unit == "nanoseconds")
            is_timed[paired.of_class[of]] = true;
    for (const class_id of : all_runs.classes.ids()) {
        const compared_event& counted = paired.events[paired.of_class[of]];
        if (is_timed[paired.of_class[of]] && !has_periods(of))
            fail("the runs cannot be compared: {} does not say how much time a sample of {} stands for\n"
                 "If all were taken at one rate, compare with --weight=samples.",
                 runs.names[runs.of_input[all_runs.classes[of].input]], counted.name);
    }
}

} // namespace

paired_events pair_events(const report& all_runs, const run_table& runs, weighting weight) {
    const event_namer name_event(all_runs, runs);
    id_vector<class_id, std::string> names;
    std::vector<name_set> counted(runs.names.size());
    for (const class_id of : all_runs.classes.ids()) {
        names.add(name_event(all_runs.event_of(of).name, all_runs.classes[of].unit_mask));
        counted[runs.of_input[all_runs.classes[of].input]].insert(names[of]);
    }
    for (const input_id id : all_runs.source->inputs.ids())
        for (const event_facts& facts : all_runs.source->inputs[id].events)
            counted[runs.of_input[id]].insert(name_event(facts.name));
    const name_set compared(names.begin(), names.end());
    check_same_events(compared, counted, runs);

    paired_events paired;
    for (const std::string& name : compared)
        paired.events.push_back({name});
    std::vector<std::string> rates(compared.size());
    for (const class_id of : all_runs.classes.ids()) {
        const auto found = std::ranges::lower_bound(paired.events, names[of], {}, &compared_event::name);
        paired.of_class.add(static_cast<u32>(found - paired.events.begin()));
        agree(found->unit, all_runs.event_of(of).unit, found->name, "");
        if (weight == weighting::samples)
            agree(rates[paired.of_class[of]], rate_of(all_runs, of), found->name,
                  "\nLeave out --weight=samples: periods compare at any rate.");
    }
    for (compared_event& entry : paired.events)
        if (weight == weighting::samples || entry.name == "samples")
            entry.unit = "samples";
        else if (entry.unit.empty())
            entry.unit = "events";
    check_periods(all_runs, runs, paired);
    return paired;
}

} // namespace opsift
