#include "libpp/format/html/profile_view.h"

#include "libpp/format/common/class_labels.h"

#include <algorithm>
#include <map>

namespace opsift {
namespace {

constexpr size_t most_classes = 250; // on the page, over all events

u64 total_of(const report& shown, class_id of) {
    return shown.weight(of, shown.totals[of]);
}

// Still in class order.
std::vector<class_id> heaviest_classes(const report& shown, std::vector<class_id> classes, size_t most) {
    std::ranges::stable_sort(classes, std::greater(), [&](class_id of) { return total_of(shown, of); });
    classes.resize(std::min(classes.size(), most));
    std::ranges::sort(classes);
    return classes;
}

// An event's classes together get half of its room, and share the other half: partly alike, so that a small
// class is still of use, and partly by weight.
void plan_views(const report& shown, const measure& group, size_t events, profile_views& plan) {
    const double portion = 1 / static_cast<double>(events);
    if (group.classes.size() == 1) {
        plan.views.push_back({group.name, class_label(shown, group.classes[0]), group.classes, portion});
        return;
    }
    plan.views.push_back({group.name, "all", group.classes, portion / 2});
    const std::vector<class_id> kept = heaviest_classes(shown, group.classes, most_classes / events);
    plan.classes_left_out += group.classes.size() - kept.size();
    double sum = 1;
    for (const class_id of : kept)
        sum += static_cast<double>(total_of(shown, of));
    for (const class_id of : kept) {
        const double share =
            1 / static_cast<double>(kept.size()) + static_cast<double>(total_of(shown, of)) / sum;
        plan.views.push_back({group.name, class_label(shown, of), {of}, portion * share / 4});
    }
}

// The calls of an input that has arcs and no stacks. Their ends become symbols, even without samples.
void add_arcs(const report& shown, const stack_frames& frames, profile_view& view) {
    std::map<std::pair<u32, u32>, size_t> known;
    for (const class_id of : view.classes)
        for (const call_sample& call : shown.stacks->calls) {
            if (call.of != of)
                continue;
            const std::pair ends(index_of(call.caller.symbol), index_of(call.callee));
            const auto [found, is_new] = known.try_emplace(ends, view.calls.size());
            if (is_new)
                view.calls.push_back({ends.first, ends.second});
            view.calls[found->second].weight += shown.weight(of, call.value);
        }
    if (known.empty())
        return;
    std::ranges::stable_sort(view.calls, std::greater(), &call_cost::weight);

    // Such a page shows no totals. They only rank the symbols, and must keep the ends of every call kept.
    std::vector<u32> places(frames.symbol_count(), no_frame);
    for (u32 at = 0; at < view.symbols.size(); ++at)
        places[view.symbols[at].frame] = at;
    for (const call_cost& call : view.calls)
        for (const u32 frame : {call.caller, call.callee}) {
            if (places[frame] == no_frame) {
                places[frame] = view.symbols.size();
                view.symbols.push_back({frame});
            }
            u64& total = view.symbols[places[frame]].total;
            total = std::max(total, call.weight);
        }
    std::ranges::stable_sort(view.symbols, std::greater(), &frame_cost::total);
}

void fill_view(const report& shown, const stack_frames& frames, size_t page_entries, profile_view& view) {
    for (const class_id of : view.classes) {
        view.total += total_of(shown, of);
        view.samples += shown.totals[of].samples;
    }
    const call_tree tree = frames.tree_of(view.classes);
    const tree_limits limits{.most_nodes = view.room(page_entries) + 1};
    view.down = heaviest_nodes(tree, limits);
    view.up = heaviest_inverted_nodes(tree, limits);
    view.symbols = frame_costs(tree, frames.symbol_count());
    view.calls = call_costs(tree, frames.symbol_count());
    for (const frame_cost& entry : view.symbols)
        if (entry.self > 0)
            view.kinds[static_cast<size_t>(kind_of(shown, frames, entry.frame))] += entry.self;
    if (frames.is_flat())
        add_arcs(shown, frames, view);
    view.lines = find_hot_lines(shown, view.classes);
}

} // namespace

size_t profile_view::room(size_t page_entries) const {
    return 1 + static_cast<size_t>(portion * static_cast<double>(page_entries));
}

profile_views make_views(const report& shown, const stack_frames& frames, size_t page_entries, workers pool) {
    profile_views made;
    for (const measure& group : shown.measures)
        plan_views(shown, group, shown.measures.size(), made);
    parallel_for(pool, made.views.size(),
                 [&](size_t at) { fill_view(shown, frames, page_entries, made.views[at]); });
    return made;
}

code_kind kind_of(const report& shown, const stack_frames& frames, u32 frame) {
    return kind_of(shown.image_of(frames.image(frame)),
                   frame < frames.symbol_count() ? shown.symbols[symbol_id{frame}].raw_name : no_symbols);
}

} // namespace opsift
