#include "libpp/report/stacks/inclusive_costs.h"

#include "libutil++/numbering.h"

#include <map>
#include <ranges>

namespace opsift {
namespace {

// For each frame, whether none of its callers has its key. Numbers the frames depth first, so that each
// subtree is a range; a frame is nested if it lies in the range of the last outermost one with its key.
// No recursion: a stack may be a million frames deep.
std::vector<bool> find_outermost(const keyed_frames& frames) {
    const auto& [parents, keys, key_count] = frames;
    const u32 count = parents.size();
    std::vector<u32> sizes(count, 1);
    for (u32 at = count; at-- > 0;)
        if (parents[at] < at)
            sizes[parents[at]] += sizes[at];

    std::vector<u32> in_order(count);
    std::vector<u32> next_free(count);
    u32 next_root = 0;
    for (u32 at = 0; at < count; ++at) {
        u32& number = parents[at] < at ? next_free[parents[at]] : next_root;
        in_order[number] = at;
        next_free[at] = number + 1;
        number += sizes[at];
    }

    std::vector<bool> is_outermost(count);
    std::vector<u32> nested_until(key_count);
    for (u32 number = 0; number < count; ++number) {
        const u32 at = in_order[number];
        if (number >= nested_until[keys[at]]) {
            is_outermost[at] = true;
            nested_until[keys[at]] = number + sizes[at];
        }
    }
    return is_outermost;
}

} // namespace

std::vector<std::pair<u32, u32>> key_by_calls(keyed_frames& frames) {
    numbering<std::pair<u32, u32>> calls;
    for (u32 at = 0; at < frames.keys.size(); ++at) {
        const u32 parent = frames.parents[at];
        const u32 caller = parent < at ? calls.keys()[frames.keys[parent]].second : no_key;
        frames.keys[at] = calls.add({caller, frames.keys[at]});
    }
    frames.key_count = calls.keys().size();
    return calls.keys();
}

inclusive_costs::inclusive_costs(keyed_frames frames)
    : frames_(std::move(frames)), is_outermost_(find_outermost(frames_)), sums_(frames_.keys.size()),
      is_seen_(frames_.keys.size()), positions_(frames_.key_count, no_key) {}

void inclusive_costs::add(u32 frame, const cost& value) {
    sums_[frame] += value;
    const auto first = std::ssize(seen_);
    for (; !is_seen_[frame]; frame = std::min(frames_.parents[frame], frame)) {
        is_seen_[frame] = true;
        seen_.push_back(frame);
    }
    std::reverse(seen_.begin() + first, seen_.end());
}

void inclusive_costs::add_to_callers() {
    for (const u32 frame : std::views::reverse(seen_))
        if (const u32 parent = frames_.parents[frame]; parent < frame)
            sums_[parent] += sums_[frame];
}

std::vector<std::pair<u32, cost>> inclusive_costs::take() {
    std::vector<std::pair<u32, cost>> found;
    take_frames([&](u32 frame, const cost& sum, bool counts) {
        u32& position = positions_[frames_.keys[frame]];
        if (position == no_key) {
            position = found.size();
            found.emplace_back(frames_.keys[frame], cost{});
        }
        if (counts)
            found[position].second += sum;
    });
    for (const auto& [key, sum] : found)
        positions_[key] = no_key;
    return found;
}

void inclusive_costs::add_groups(std::span<const stack_sample> samples,
                                 const std::function<u64(const stack_sample&)>& group_of,
                                 const std::function<void(const stack_sample&)>& finish) {
    std::map<u64, std::vector<u32>> groups;
    for (u32 at = 0; at < samples.size(); ++at)
        groups[group_of(samples[at])].push_back(at);
    for (const auto& [group, members] : groups) {
        for (const u32 at : members)
            add(index_of(samples[at].stack), samples[at].value);
        finish(samples[members.front()]);
    }
}

} // namespace opsift
