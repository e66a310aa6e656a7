// Inclusive cost: that of the stacks on which a key appears, each counted once however deep it recurses.
// The caller gives each frame its key. Keyed by symbol, this is what --inclusive shows; keyed by the call
// that leads to each frame, it is the cost of calls.
#pragma once

#include "libpp/report/report.h"

#include <functional>

namespace opsift {

inline constexpr u32 no_key = ~u32{0};

// Stacks that share their outer frames. Callers come first; a root's parent is any number not below its own.
struct keyed_frames {
    std::vector<u32> parents;
    std::vector<u32> keys;
    size_t key_count = 0;
};

template <class Nodes, class KeyOf>
keyed_frames key_frames(const Nodes& nodes, size_t key_count, KeyOf key_of) {
    keyed_frames frames{.key_count = key_count};
    frames.parents.reserve(nodes.size());
    frames.keys.reserve(nodes.size());
    for (const auto& node : nodes) {
        frames.parents.push_back(index_of(node.parent));
        frames.keys.push_back(index_of(std::invoke(key_of, node)));
    }
    return frames;
}

// Makes each frame's key that of the call which leads to it. Returns, for each new key, the old keys of the
// caller and the callee. The caller of a root is no_key.
std::vector<std::pair<u32, u32>> key_by_calls(keyed_frames& frames);

inline u64 class_number(const stack_sample& sample) {
    return index_of(sample.of);
}

// Touches only the frames of the stacks that are added: there may be thousands of classes to go through.
class inclusive_costs {
public:
    explicit inclusive_costs(keyed_frames frames);

    // The cost of the stack that ends in `frame`.
    void add(u32 frame, const cost& value);

    // The cost of each key, in the order in which the stacks met them, each from its root. Starts again.
    std::vector<std::pair<u32, cost>> take();

    // The same frame by frame: calls visit(frame, cost of the stacks through it, whether that counts for
    // its key), which it does unless a caller has the key too.
    template <class Visit>
    void take_frames(Visit visit) {
        add_to_callers();
        for (const u32 frame : seen_) {
            is_seen_[frame] = false;
            visit(frame, std::exchange(sums_[frame], {}), static_cast<bool>(is_outermost_[frame]));
        }
        seen_.clear();
    }

    // Adds the samples a group at a time, by rising group_of(sample). After each group it calls
    // finish(one of its samples), which must take the costs.
    void add_groups(std::span<const stack_sample> samples,
                    const std::function<u64(const stack_sample&)>& group_of,
                    const std::function<void(const stack_sample&)>& finish);

private:
    void add_to_callers();

    keyed_frames frames_;
    std::vector<bool> is_outermost_;
    std::vector<cost> sums_; // by frame
    std::vector<bool> is_seen_;
    std::vector<u32> seen_;      // callers first
    std::vector<u32> positions_; // of each key, in what take() is gathering
};

} // namespace opsift
