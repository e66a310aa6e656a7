#include "libpp/arrange/arrange_profiles.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace opsift {
namespace {

// Fields that sort as classes do. Thread names stand in it by their rank.
using class_key = std::array<i32, 6>;

// Equal names get equal ranks.
id_vector<string_id, i32> rank_comms(const profile& samples) {
    std::vector<std::pair<std::string_view, string_id>> entries;
    for (const slice& part : samples.slices)
        if (part.key.comm != no<string_id>)
            entries.emplace_back(samples.strings[part.key.comm], part.key.comm);
    std::ranges::sort(entries);
    id_vector<string_id, i32> ranks(entries.empty() ? 0 : samples.strings.size());
    i32 rank = 0;
    for (size_t at = 0; at < entries.size(); ++at) {
        rank += at > 0 && entries[at].first != entries[at - 1].first ? 1 : 0;
        ranks[entries[at].second] = rank;
    }
    return ranks;
}

void add_class(const profile& samples, const slice_key& key, const arrange_options& options,
               arrangement& arranged) {
    const event& counted = samples.events[key.event];
    const measure_id of = arranged.measured.of_event[key.event];
    measure& owner = arranged.measured.measures[of];
    owner.classes.push_back(arranged.classes.add(
        {.measure = of,
         .event = owner.counted.name,
         .count = counted.count,
         .unit_mask = options.measures.merges_unit_masks ? std::nullopt : counted.unit_mask,
         .tgid = key.tgid,
         .tid = key.tid,
         .cpu = key.cpu,
         .comm = key.comm,
         .input = options.kept.input ? key.input : no<input_id>}));
}

// Makes the classes, and returns the slices in class order.
std::vector<placed_slice> classify(const profile& samples, const arrange_options& options,
                                   arrangement& arranged) {
    const auto comm_ranks = rank_comms(samples);
    std::vector<std::pair<class_key, u32>> keyed;
    keyed.reserve(samples.slices.size());
    for (const slice& part : samples.slices) {
        const slice_key key = keep_only(part.key, options.kept);
        const auto input = static_cast<i32>(key.input);
        const i32 comm = key.comm == no<string_id> ? all : comm_ranks[key.comm];
        const auto event = static_cast<i32>(arranged.measured.of_event[key.event]);
        keyed.emplace_back(options.orders_by_thread
                               ? class_key{key.tgid, key.tid, input, comm, event, key.cpu}
                               : class_key{input, comm, key.cpu, key.tgid, key.tid, event},
                           static_cast<u32>(keyed.size()));
    }
    // With all merged there is one class, and the slices are in order.
    if (!std::ranges::is_sorted(keyed))
        std::ranges::sort(keyed);

    std::vector<placed_slice> placed;
    placed.reserve(keyed.size());
    for (size_t at = 0; at < keyed.size(); ++at) {
        const slice_key key = keep_only(samples.slices[keyed[at].second].key, options.kept);
        if (at == 0 || keyed[at].first != keyed[at - 1].first)
            add_class(samples, key, options, arranged);
        const auto of = static_cast<class_id>(arranged.classes.size() - 1);
        if (arranged.classes[of].count != samples.events[key.event].count)
            arranged.classes[of].count.reset();
        placed.push_back({keyed[at].second, of,
                          arranged.identity.same_name[options.merges_libraries ? key.image : key.app]});
    }
    return placed;
}

// A class is described by the counter of its first app in path order, from that app's own image if it can.
void describe_class(const profile& samples, std::span<const placed_slice> members, bool merges_unit_masks,
                    arrangement& arranged) {
    const image_identity& identity = arranged.identity;
    const auto slice_of = [&](const placed_slice& member) -> const slice& {
        return samples.slices[member.index];
    };
    const placed_slice& first = *std::ranges::min_element(members, {}, [&](const placed_slice& member) {
        const slice& part = slice_of(member);
        return std::tuple(part.counter == no<counter_id>, part.is_arcs, identity.rank[member.app],
                          identity.same_name[part.key.image] != member.app);
    });

    profile_class& described = arranged.classes[first.of];
    described.app = identity.same_name[slice_of(first).key.app];
    if (slice_of(first).counter != no<counter_id>)
        described.counted = samples.counters[slice_of(first).counter];
    for (const placed_slice& member : members) {
        const slice& part = slice_of(member);
        if (identity.rank[identity.same_name[part.key.app]] < identity.rank[described.app])
            described.app = identity.same_name[part.key.app];
        if (merges_unit_masks && member.app == first.app && part.counter != no<counter_id>)
            described.counted->unit_mask |= samples.counters[part.counter].unit_mask;
        arranged.has_several_apps |= member.app != first.app;
    }
}

void invert(const profile& samples, arrangement& arranged) {
    const image_identity& identity = arranged.identity;
    const auto image_of = [&](const placed_slice& member) {
        return identity.same_image[samples.slices[member.index].key.image];
    };
    std::vector<std::pair<u64, placed_slice>> keyed;
    keyed.reserve(arranged.slices.size());
    for (const placed_slice& member : arranged.slices)
        keyed.emplace_back(samples.slices[member.index].is_arcs
                               ? ~u64{0}
                               : pair_key(identity.rank[image_of(member)], identity.rank[member.app]),
                           member);
    std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });

    for (u32 at = 0; at < keyed.size(); ++at) {
        const auto& [key, member] = keyed[at];
        arranged.slices[at] = member;
        if (key == ~u64{0})
            continue;
        if (at == 0 || key != keyed[at - 1].first)
            arranged.inverted.push_back({image_of(member), member.app, at, 0});
        ++arranged.inverted.back().count;
    }
}

} // namespace

arrangement arrange_profiles(const profile& samples, const arrange_options& options) {
    arrangement arranged{.identity = identify_images(samples),
                         .measured = find_measures(samples, options.measures),
                         .images_are_apps = options.merges_libraries};
    arranged.slices = classify(samples, options, arranged);
    for (auto first = arranged.slices.begin(); first != arranged.slices.end();) {
        const auto last = std::find_if(first, arranged.slices.end(),
                                       [&](const placed_slice& member) { return member.of != first->of; });
        describe_class(samples, {first, last}, options.measures.merges_unit_masks, arranged);
        first = last;
    }
    invert(samples, arranged);
    return arranged;
}

} // namespace opsift
