#include "libpp/report/analysis/profile_view.h"

#include "libutil++/hash.h"

namespace opsift {
namespace {

constexpr size_t most_classes = 250; // on the page, over all events
constexpr size_t entries_per_source_line = 5;

// Still in class order.
std::vector<class_id> heaviest_classes(const report& shown, std::vector<class_id> classes, size_t most) {
    std::ranges::stable_sort(classes, std::greater(), [&](class_id of) { return shown.total_weight(of); });
    classes.resize(std::min(classes.size(), most));
    std::ranges::sort(classes);
    return classes;
}

// An event's classes together get half of its room, and share the other half: partly alike, so that a small
// class is still of use, and partly by weight.
void plan_views(const report& shown, const measure& group, size_t events, profile_views& plan) {
    const double portion = 1 / static_cast<double>(events);
    if (group.classes.size() == 1) {
        plan.views.push_back({group.classes, portion});
        return;
    }
    plan.views.push_back({group.classes, portion / 2});
    const std::vector<class_id> kept = heaviest_classes(shown, group.classes, most_classes / events);
    plan.classes_left_out += group.classes.size() - kept.size();
    double sum = 1;
    for (const class_id of : kept)
        sum += static_cast<double>(shown.total_weight(of));
    for (const class_id of : kept) {
        const double share =
            1 / static_cast<double>(kept.size()) + static_cast<double>(shown.total_weight(of)) / sum;
        plan.views.push_back({{of}, portion * share / 4});
    }
}

size_t room_of(const profile_view& view, size_t page_entries) {
    return 1 + static_cast<size_t>(view.portion * static_cast<double>(page_entries));
}

// In the order of the tree.
std::vector<std::pair<u32, cost>> costs_of_keys(const call_tree& tree, keyed_frames frames) {
    inclusive_costs sums(std::move(frames));
    for (u32 at = 0; at < tree.size(); ++at)
        sums.add(at, {.period = tree[at].self.weight});
    return sums.take();
}

void add_stacks(const call_tree& tree, u32 symbol_count, profile_view& view) {
    // The root, the applications and the images share the key after the symbols'.
    keyed_frames frames = key_frames(tree, symbol_count + 1,
                                     [&](const tree_node& node) { return std::min(node.key, symbol_count); });
    std::vector<u64> self(frames.key_count);
    for (u32 at = 0; at < tree.size(); ++at)
        self[frames.keys[at]] += tree[at].self.weight;
    for (const auto& [key, sum] : costs_of_keys(tree, frames))
        if (key < symbol_count)
            view.symbols.push_back({key, self[key], sum.period});
    std::ranges::stable_sort(view.symbols, std::greater(), &symbol_cost::weight);

    const std::vector<std::pair<u32, u32>> ends = key_by_calls(frames);
    for (const auto& [key, sum] : costs_of_keys(tree, std::move(frames)))
        if (const auto [caller, callee] = ends[key]; std::max(caller, callee) < symbol_count)
            view.calls.push_back({caller, callee, sum.period});
    std::ranges::stable_sort(view.calls, std::greater(), &call_cost::weight);
}

// The calls of an input that has edges and no stacks. Their ends become symbols, even without samples.
void add_edges(const report& shown, profile_view& view) {
    std::vector<const call_sample*> edges;
    for (const call_sample& call : shown.stacks->calls)
        if (std::ranges::binary_search(view.classes, call.of))
            edges.push_back(&call);
    std::ranges::stable_sort(edges, {}, &call_sample::of);
    hash_map<u64, size_t> known;
    for (const call_sample* call : edges) {
        const auto [found, is_new] =
            known.try_emplace(pair_key(call->caller.symbol, call->callee), view.calls.size());
        if (is_new)
            view.calls.push_back({index_of(call->caller.symbol), index_of(call->callee)});
        view.calls[found->second].weight += shown.weight(call->of, call->value);
    }
    std::ranges::stable_sort(view.calls, std::greater(), &call_cost::weight);

    // Such a page shows no inclusive costs. They only rank the symbols, and must keep the ends of every call
    // kept.
    std::vector<u32> positions(shown.symbols.size(), no_key);
    for (u32 at = 0; at < view.symbols.size(); ++at)
        positions[view.symbols[at].symbol] = at;
    for (const call_cost& call : view.calls)
        for (const u32 end : {call.caller, call.callee}) {
            if (positions[end] == no_key) {
                positions[end] = view.symbols.size();
                view.symbols.push_back({end});
            }
            u64& weight = view.symbols[positions[end]].weight;
            weight = std::max(weight, call.weight);
        }
    std::ranges::stable_sort(view.symbols, std::greater(), &symbol_cost::weight);
}

void fill_view(const report& shown, const report_trees& trees, size_t page_entries, profile_view& view) {
    for (const class_id of : view.classes) {
        view.total += shown.total_weight(of);
        view.samples += shown.totals[of].samples;
    }
    const call_tree tree = trees.tree_of(view.classes);
    const tree_limits limits{.most_nodes = room_of(view, page_entries) + 1};
    view.down = heaviest_nodes(tree, limits);
    view.up = heaviest_inverted_nodes(tree, limits);
    add_stacks(tree, trees.symbol_count(), view);
    for (const symbol_cost& entry : view.symbols)
        if (entry.self > 0)
            view.kinds[static_cast<size_t>(kind_of(shown, symbol_id{entry.symbol}))] += entry.self;
    if (trees.is_flat() && !shown.stacks->calls.empty())
        add_edges(shown, view);
    view.lines = find_hot_lines(shown, view.classes);
}

u64 weight_of(const tree_node& node) {
    return node.total.weight;
}
u64 weight_of(const auto& entry) {
    return entry.weight;
}

// The least weight that leaves at most `room` entries.
template <class T>
u64 least_to_fit(const std::vector<T>& entries, size_t room) {
    return entries.size() > room ? weight_of(entries[room]) + 1 : 0;
}

template <class T>
std::span<const T> at_least(const std::vector<T>& entries, u64 least, size_t always_kept = 0,
                            size_t room = ~size_t{0}) {
    return {entries.begin(), std::partition_point(entries.begin() + always_kept,
                                                  entries.begin() + std::min(room, entries.size()),
                                                  [&](const T& entry) { return weight_of(entry) >= least; })};
}

} // namespace

profile_views make_views(const report& shown, const report_trees& trees, size_t page_entries, workers pool) {
    profile_views made;
    for (const measure& group : shown.measures)
        plan_views(shown, group, shown.measures.size(), made);
    parallel_for(pool, made.views.size(),
                 [&](size_t at) { fill_view(shown, trees, page_entries, made.views[at]); });
    return made;
}

// One weight cuts all lists. A symbol weighs no less than its nodes and calls, so each of those that is
// kept has its row in the table.
view_excerpt cut_view(const profile_view& view, size_t page_entries, double percent) {
    const size_t room = room_of(view, page_entries);
    // Trees keep as many ties as fit: all the frames of a deep recursion weigh the same, and to drop them
    // would leave an empty page.
    const u64 trees = std::max({least_to_fit(view.down, room), least_to_fit(view.up, room), u64{1}});
    const u64 least = std::max({least_weight(view.total, percent), trees - 1,
                                least_to_fit(view.symbols, room), least_to_fit(view.calls, room)});
    view_excerpt kept{at_least(view.down, least, 1, room), at_least(view.up, least, 1, room),
                      at_least(view.symbols, least), at_least(view.calls, least)};
    if (kept.down.size() < view.down.size() || kept.up.size() < view.up.size() ||
        kept.calls.size() < view.calls.size())
        kept.left_out_below = std::max(least, trees);

    hash_set<u32> listed;
    for (const symbol_cost& entry : kept.symbols)
        listed.insert(entry.symbol);
    const size_t most_lines = room / entries_per_source_line;
    for (const hot_line& hot : view.lines)
        if (kept.lines.size() < most_lines && listed.contains(index_of(hot.symbol)))
            kept.lines.push_back(hot);
    kept.has_all_lines = kept.lines.size() < most_lines && percent == 0;
    return kept;
}

code_kind kind_of(const report& shown, symbol_id id) {
    return kind_of(shown.image_of(shown.symbols[id].image), shown.symbols[id].raw_name);
}

} // namespace opsift
