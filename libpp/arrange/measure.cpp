#include "libpp/arrange/measure.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace opsift {
namespace {

// Those that have slices, in the order of their columns.
std::vector<event_id> list_events(const profile& samples, std::span<const slice> slices,
                                  bool merges_unit_masks) {
    id_vector<event_id, u8> is_used(samples.events.size());
    for (const slice& part : slices)
        is_used[part.key.event] = 1;
    for (const edge_slice& part : samples.edges)
        is_used[part.key.event] = 1;
    std::vector<event_id> ids;
    for (const event_id id : samples.events.ids())
        if (is_used[id] != 0)
            ids.push_back(id);
    std::ranges::sort(ids, {}, [&](event_id id) {
        const event& entry = samples.events[id];
        const u64 mask = merges_unit_masks || !entry.unit_mask ? ~u64{0} : *entry.unit_mask;
        // Counts compare as text, 100 before 90, only to match OProfile.
        return std::tuple(mask, std::string_view(entry.name), entry.count ? std::to_string(*entry.count) : "",
                          entry.unit_mask);
    });
    return ids;
}

class family_namer {
public:
    family_namer(const profile& samples, const std::vector<event_id>& ids, bool merges_unit_masks) {
        for (const event_id id : ids)
            if (const event& entry = samples.events[id]; entry.unit_mask && !merges_unit_masks)
                unit_masks_[entry.name].insert(*entry.unit_mask);
        // Twins in one input are kept apart in all, since another may have sampled only one of them.
        for (const event_id id : ids)
            if (const event& entry = samples.events[id]; entry.has_twin)
                twins_[rateless(entry)].insert(entry.name);
    }

    std::string operator()(const event& entry) const {
        std::string family = rateless(entry);
        const auto twins = twins_.find(family);
        if (twins == twins_.end())
            return family;
        return twins->second.size() > 1 ? entry.name : family + ':' + std::to_string(entry.count.value_or(0));
    }

private:
    // A pprof file keeps no unit mask, so one is told only where there are several.
    std::string rateless(const event& entry) const {
        const auto masks = unit_masks_.find(entry.name);
        return entry.unit_mask && masks != unit_masks_.end() && masks->second.size() > 1
                   ? with_unit_mask(entry.name, *entry.unit_mask)
                   : entry.family;
    }

    std::map<std::string, std::set<u32>> unit_masks_;
    std::map<std::string, std::set<std::string>> twins_; // their spellings
};

void add_event(const event& entry, measure& sum) {
    event& common = sum.counted;
    if (std::ranges::count(sum.spellings, entry.name) == 0)
        sum.spellings.push_back(entry.name);
    if (sum.spellings.size() > 1)
        common.name = common.family = sum.family;
    if (common.count != entry.count)
        common.count.reset();
    if (common.unit.empty())
        common.unit = entry.unit;
    common.period_varies |= entry.period_varies;
    common.has_periods &= entry.has_periods;
    common.counts_samples &= entry.counts_samples;
    common.is_exact &= entry.is_exact;
}

void add_facts(const profile& samples, id_vector<measure_id, measure>& measures) {
    std::multimap<std::string_view, event_facts*> sums;
    for (measure& entry : measures)
        for (const std::string& name : entry.spellings)
            sums.emplace(name, &entry.recorded);
    for (const input& source : samples.inputs)
        for (const event_facts& facts : source.events)
            for (auto [next, end] = sums.equal_range(facts.name); next != end; ++next) {
                event_facts& sum = *next->second;
                sum.rate = sum.samples == 0 || sum.rate == facts.rate ? facts.rate : "several rates";
                sum.samples += facts.samples;
                sum.lost += facts.lost;
            }
}

void name_measures(bool merges_unit_masks, id_vector<measure_id, measure>& measures) {
    std::map<std::string_view, size_t> namesakes;
    for (const measure& entry : measures)
        ++namesakes[entry.counted.name];
    for (measure& entry : measures) {
        entry.name = entry.counted.name;
        if (namesakes[entry.counted.name] == 1)
            continue;
        entry.name += ':' + std::to_string(entry.counted.count.value_or(0));
        if (entry.counted.unit_mask && !merges_unit_masks)
            entry.name += ':' + std::to_string(*entry.counted.unit_mask);
    }
}

} // namespace

measure_table find_measures(const profile& samples, std::span<const slice> slices,
                            const measure_options& options) {
    const std::vector<event_id> ids = list_events(samples, slices, options.merges_unit_masks);
    const family_namer family_of(samples, ids, options.merges_unit_masks);
    measure_table table{.of_event = id_vector<event_id, measure_id>(samples.events.size(), no<measure_id>)};

    std::map<std::pair<std::string, std::optional<u64>>, measure_id> known;
    for (const event_id id : ids) {
        const event& entry = samples.events[id];
        const bool is_of_session = entry.unit_mask.has_value();
        const std::string family = family_of(entry);
        const auto [found, is_new] = known.try_emplace(
            {family, is_of_session && !options.pools_session_rates ? entry.count : std::nullopt});
        if (is_new)
            found->second = table.measures.add({.counted = entry, .family = family});
        add_event(entry, table.measures[found->second]);
        table.of_event[id] = found->second;
    }
    add_facts(samples, table.measures);
    name_measures(options.merges_unit_masks, table.measures);
    return table;
}

// Readers see the periods within one input; only here do those of several inputs meet.
void choose_weights(std::span<const slice> slices, weighting chosen, measure_table& table) {
    for (measure& entry : table.measures)
        entry.by_period =
            chosen == weighting::automatic ? entry.counted.period_varies : chosen == weighting::period;
    if (chosen != weighting::automatic)
        return;
    id_vector<measure_id, std::optional<u64>> periods(table.measures.size());
    for (const slice& part : slices) {
        const measure_id id = table.of_event[part.key.event];
        measure& entry = table.measures[id];
        if (entry.counted.count || entry.by_period)
            continue;
        for (const cell& each : part.cells) {
            const cost& value = each.value;
            if (!periods[id] && value.samples != 0)
                periods[id] = value.period / value.samples;
            entry.by_period |= value.period != value.samples * periods[id].value_or(0);
        }
    }
}

} // namespace opsift
