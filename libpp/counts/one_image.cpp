#include "libpp/counts/one_image.h"

#include <set>
#include <span>

namespace opsift {
namespace {

bool is_same_image(const image& one, const image& other, likeness wanted) {
    if (wanted == likeness::exact || one.offsets == addressing::named || other.offsets == addressing::named)
        return is_one_image(one, other) && one.offsets == other.offsets;
    return is_one_image(one, other) || (!one.build_id.empty() && one.build_id == other.build_id);
}

// Unit masks are merged.
bool is_same_event(const event& one, const event& other, likeness wanted) {
    if (wanted == likeness::loose && !one.has_twin && !other.has_twin)
        return one.family == other.family;
    return one.name == other.name && one.count == other.count;
}

bool is_of_program(const profile& samples, const slice& part) {
    return samples.images[part.key.app].name == samples.images[part.key.image].name;
}

bool have_one_period(std::span<const slice* const> slices) {
    std::optional<u64> period;
    for (const slice* part : slices)
        for (const cell& entry : part->cells) {
            period = period.value_or(entry.value.period / std::max<u64>(entry.value.samples, 1));
            if (!has_period(entry.value, *period))
                return false;
        }
    return true;
}

} // namespace

std::vector<const slice*> candidate_slices(const profile& samples) {
    const bool has_program =
        std::ranges::any_of(samples.slices, [&](const slice& part) { return is_of_program(samples, part); });
    std::vector<const slice*> found;
    for (const slice& part : samples.slices)
        if (!has_program || is_of_program(samples, part))
            found.push_back(&part);
    return found;
}

std::optional<image_selection> select_one_image(const profile& samples, likeness wanted) {
    image_selection chosen{.samples = candidate_slices(samples)};
    if (chosen.samples.empty())
        return std::nullopt;
    const slice& first = *chosen.samples.front();
    chosen.image = first.key.image;
    std::set<std::string_view> own_names;
    for (const image& entry : samples.images)
        if (chosen.is_own[chosen.is_own.add(is_same_image(entry, samples.images[chosen.image], wanted))] != 0)
            own_names.insert(entry.name);
    const auto has_event = [&](const slice_key& key) {
        return is_same_event(samples.events[key.event], samples.events[first.key.event], wanted);
    };
    for (const slice* part : chosen.samples)
        if (chosen.is_own[part->key.image] == 0 || !has_event(part->key))
            return std::nullopt;

    const bool is_dependent = !is_of_program(samples, first);
    const auto choose = [&](const auto& parts, auto& kept) {
        for (const auto& part : parts)
            if (has_event(part.key) &&
                (is_dependent || own_names.contains(samples.images[part.key.app].name)))
                kept.push_back(&part);
    };
    choose(samples.slices, chosen.calls.slices);
    choose(samples.edges, chosen.calls.edges);
    return chosen;
}

double period_of_count(const profile& samples, const image_selection& chosen) {
    if (samples.events[chosen.samples.front()->key.event].made_as)
        return nanoseconds_of_count;
    if (have_one_period(chosen.calls.slices))
        return 0;
    cost total;
    for (const slice* part : chosen.samples)
        for (const cell& entry : part->cells)
            total += entry.value;
    return static_cast<double>(total.period) / static_cast<double>(std::max<u64>(total.samples, 1));
}

} // namespace opsift
