#include "libpp/model/cpu_clock.h"

#include "libutil++/strings.h"

#include <algorithm>
#include <set>

namespace opsift {
namespace {

u64 hertz_of(const input& source, const event& counted) {
    const auto facts = std::ranges::find(source.events, counted.name, &event_facts::name);
    std::string_view rate = facts == source.events.end() ? std::string_view() : facts->rate;
    const std::optional<u64> number = parse_number(take_until(rate, ' '));
    return rate == "Hz" ? number.value_or(0) : 0;
}

// "cpu_atom" of cpu_atom/cycles/u; empty if it names none.
std::string_view pmu_of(const event& counted) {
    const std::string_view family = counted.family;
    return family.find('/') == std::string_view::npos ? "" : family.substr(0, family.find('/'));
}

} // namespace

cpu_clock::cpu_clock(const profile& samples, std::span<const slice> slices) {
    std::map<input_id, std::set<event_id>> used;
    for (const slice& part : slices)
        if (samples.events[part.key.event].is_cpu_time)
            used[part.key.input].insert(part.key.event);
    for (const auto& [source, events] : used)
        choose(samples, source, std::vector(events.begin(), events.end()));
}

cpu_clock::cpu_clock(const profile& samples) {
    std::vector<event_id> events;
    for (const event_id id : samples.events.ids())
        if (samples.events[id].is_cpu_time)
            events.push_back(id);
    choose(samples, input_id{}, events);
}

void cpu_clock::choose(const profile& samples, input_id source, std::span<const event_id> events) {
    const auto is_clock = [&](event_id id) {
        return samples.events[id].unit == "nanoseconds" && samples.events[id].has_periods;
    };
    if (const auto clock = std::ranges::find_if(events, is_clock); clock != events.end()) {
        const event& first = samples.events[*clock];
        // Inputs that were added up may have it at other rates.
        for (const event_id id : events)
            if (id == *clock || (samples.inputs.size() > 1 && is_clock(id) && !first.has_twin &&
                                 samples.events[id].family == first.family))
                rates_[{source, id}] = {.is_period = true};
        return;
    }
    std::set<std::string_view> pmus;
    for (const event_id id : events)
        if (pmus.insert(pmu_of(samples.events[id])).second)
            rates_[{source, id}] = {.hertz = hertz_of(samples.inputs[source], samples.events[id])};
}

double cpu_clock::nanoseconds(const slice_key& key, const cost& value) const {
    const rate& own = rates_.at({key.input, key.event});
    return own.is_period ? static_cast<double>(value.period)
                         : 1e9 * static_cast<double>(value.samples) / static_cast<double>(own.hertz);
}

} // namespace opsift
