#include "libpp/arrange/arrange_profiles.h"

#include "libutil++/key_sort.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace opsift {
namespace {

// Fields that sort as classes do. Thread names stand in it by their rank.
using class_key = std::array<i32, 7>;

// The edge slices are numbered after the others.
class arranger {
public:
    arranger(const profile& samples, std::span<const slice> slices, const image_identity& identity,
             const arrange_options& options)
        : samples_(samples), slices_(slices), identity_(identity), options_(options),
          count_(static_cast<u32>(slices.size() + samples.edges.size())),
          arranged_{.measured = find_measures(samples, slices, options.measures)} {}

    arrangement run() && {
        const std::vector<placed_slice> placed = classify();
        for (auto first = placed.begin(); first != placed.end();) {
            const auto last = std::find_if(
                first, placed.end(), [&](const placed_slice& member) { return member.of != first->of; });
            describe_class({first, last});
            first = last;
        }
        invert(placed);
        return std::move(arranged_);
    }

private:
    bool has_edges(u32 index) const { return index >= slices_.size(); }

    const slice_key& key_of(u32 index) const {
        return has_edges(index) ? samples_.edges[index - slices_.size()].key : slices_[index].key;
    }

    counter_id counter_of(u32 index) const {
        return has_edges(index) ? samples_.edges[index - slices_.size()].counter : slices_[index].counter;
    }

    void add_class(const slice_key& key) {
        const event& counted = samples_.events[key.event];
        const measure_id of = arranged_.measured.of_event[key.event];
        measure& owner = arranged_.measured.measures[of];
        owner.classes.push_back(arranged_.classes.add(
            {.measure = of,
             .event = owner.counted.name,
             .family = owner.counted.family,
             .count = counted.count,
             .unit_mask = options_.measures.merges_unit_masks ? std::nullopt : counted.unit_mask,
             .tgid = key.tgid,
             .tid = key.tid,
             .cpu = key.cpu,
             .comm = key.comm,
             .input = options_.kept.input ? key.input : no<input_id>,
             .window = key.window}));
    }

    // Makes the classes, and returns the slices in class order.
    std::vector<placed_slice> classify() {
        const auto comm_ranks = rank_texts({1}, options_.kept.comm ? count_ : 0, [&](u32 index) {
            return key_of(index).comm == no<string_id> ? "" : samples_.strings[key_of(index).comm];
        });
        std::vector<std::pair<class_key, u32>> keyed;
        keyed.reserve(count_);
        for (u32 index = 0; index < count_; ++index) {
            const slice_key key = keep_only(key_of(index), options_.kept);
            const auto input = static_cast<i32>(key.input);
            const i32 comm = key.comm == no<string_id> ? all : static_cast<i32>(comm_ranks[index]);
            const auto event = static_cast<i32>(arranged_.measured.of_event[key.event]);
            const auto window = static_cast<i32>(key.window);
            keyed.emplace_back(options_.orders_by_thread
                                   ? class_key{key.tgid, key.tid, input, comm, event, key.cpu, window}
                                   : class_key{input, comm, key.cpu, key.tgid, key.tid, event, window},
                               index);
        }
        // With all merged there is one class, and the slices are in order.
        if (!std::ranges::is_sorted(keyed))
            std::ranges::sort(keyed);

        std::vector<placed_slice> placed;
        placed.reserve(keyed.size());
        for (size_t at = 0; at < keyed.size(); ++at) {
            const slice_key key = keep_only(key_of(keyed[at].second), options_.kept);
            if (at == 0 || keyed[at].first != keyed[at - 1].first)
                add_class(key);
            const auto of = static_cast<class_id>(arranged_.classes.size() - 1);
            if (arranged_.classes[of].count != samples_.events[key.event].count)
                arranged_.classes[of].count.reset();
            placed.push_back(
                {keyed[at].second, of, identity_.same_name[options_.merges_libraries ? key.image : key.app]});
        }
        return placed;
    }

    // A class is described by the counter of its first app in path order, from that app's own image if it
    // can.
    void describe_class(std::span<const placed_slice> members) {
        const placed_slice& first = *std::ranges::min_element(members, {}, [&](const placed_slice& member) {
            return std::tuple(counter_of(member.index) == no<counter_id>, has_edges(member.index),
                              identity_.rank[member.app],
                              identity_.same_name[key_of(member.index).image] != member.app);
        });
        profile_class& described = arranged_.classes[first.of];
        described.app = identity_.same_name[key_of(first.index).app];
        if (counter_of(first.index) != no<counter_id>)
            described.counted = samples_.counters[counter_of(first.index)];
        for (const placed_slice& member : members) {
            if (const image_id app = identity_.same_name[key_of(member.index).app];
                identity_.rank[app] < identity_.rank[described.app])
                described.app = app;
            if (options_.measures.merges_unit_masks && member.app == first.app &&
                counter_of(member.index) != no<counter_id>)
                described.counted->unit_mask |= samples_.counters[counter_of(member.index)].unit_mask;
            arranged_.has_several_apps |= member.app != first.app;
        }
    }

    void invert(std::span<const placed_slice> placed) {
        const auto image_of = [&](const placed_slice& member) {
            return identity_.same_image[slices_[member.index].key.image];
        };
        std::vector<std::pair<u64, placed_slice>> keyed;
        keyed.reserve(slices_.size());
        arranged_.edges.resize(samples_.edges.size());
        for (const placed_slice& member : placed) {
            if (const auto index = static_cast<u32>(member.index - slices_.size()); has_edges(member.index))
                arranged_.edges[index] = {index, member.of, member.app};
            else
                keyed.emplace_back(pair_key(identity_.rank[image_of(member)], identity_.rank[member.app]),
                                   member);
        }
        std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });

        arranged_.slices.reserve(keyed.size());
        for (u32 at = 0; at < keyed.size(); ++at) {
            const auto& [key, member] = keyed[at];
            arranged_.slices.push_back(member);
            if (at == 0 || key != keyed[at - 1].first)
                arranged_.inverted.push_back({image_of(member), member.app, at, 0});
            ++arranged_.inverted.back().count;
        }
    }

    const profile& samples_;
    std::span<const slice> slices_;
    const image_identity& identity_;
    const arrange_options& options_;
    u32 count_;
    arrangement arranged_;
};

} // namespace

arrangement arrange_profiles(const profile& samples, std::span<const slice> slices,
                             const image_identity& identity, const arrange_options& options) {
    return arranger(samples, slices, identity, options).run();
}

} // namespace opsift
