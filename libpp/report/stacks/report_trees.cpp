#include "libpp/report/stacks/report_trees.h"

#include "libutil++/numbering.h"
#include "libutil++/strings.h"

#include <tuple>

namespace opsift {

report_trees::report_trees(const report& shown)
    : shown_(shown), keys_{.is_flat = !shown.stacks->has_callers()}, samples_(shown.classes.size()) {
    for (const symbol_id id : shown.symbols.ids())
        keys_.of_symbol.add(index_of(id));
    for (const image_id id : shown.source->images.ids()) {
        const bool is_known = shown.image_of(id).name != unknown_image;
        keys_.of_app.add(is_known ? symbol_count() + 2 * index_of(id) : no_key);
        keys_.of_image.add(is_known ? symbol_count() + 2 * index_of(id) + 1 : no_key);
    }
    for (const stack_sample& sample : shown.stacks->samples)
        samples_[sample.of].push_back(&sample);
}

void report_trees::split_by_calls(bool is_inverted, workers pool) {
    const id_vector<node_id, stack_node>& nodes = shown_.stacks->nodes;
    site_table sites = find_call_sites(shown_, nodes, pool);
    numbering<std::pair<symbol_id, u32>> splits;
    for (const node_id id : nodes.ids()) {
        const node_id caller = is_inverted ? id : nodes[id].parent;
        keys_.of_node.add(caller == no<node_id>
                              ? index_of(nodes[id].symbol)
                              : first_split() +
                                    splits.add({nodes[id].symbol, sites.of_frames[index_of(caller)]}));
    }
    keys_.has_plain_leaves = is_inverted;
    sites_ = std::move(sites.distinct);
    splits_ = splits.keys();
}

call_tree report_trees::tree_of(std::span<const class_id> classes) const {
    std::vector<weighted_sample> samples;
    for (const class_id of : classes)
        for (const stack_sample* sample : samples_[of])
            samples.push_back({sample, {shown_.weight(of, sample->value)}});
    return merge_stacks(shown_, keys_, samples);
}

std::vector<outline_line> report_trees::outline_of(class_id of, bool is_inverted, double percent) const {
    const auto prune = is_inverted ? heaviest_inverted_nodes : heaviest_nodes;
    const call_tree tree = prune(tree_of({&of, 1}), {least_weight(shown_.total_weight(of), percent)});
    std::vector<std::vector<u32>> children(tree.size());
    for (u32 at = 1; at < tree.size(); ++at)
        children[tree[at].parent].push_back(at);

    std::vector<outline_line> lines;
    lines.reserve(tree.size());
    std::vector<std::tuple<u32, u32, bool>> pending{{0, 0, true}}; // the next line is on top
    std::vector<std::tuple<u64, std::string, u32>> order;
    while (!pending.empty()) {
        const auto [at, depth, is_last] = pending.back();
        pending.pop_back();
        lines.push_back({tree[at].key, depth, tree[at].self.weight, tree[at].total.weight, is_last});
        order.clear();
        for (const u32 child : children[at])
            order.emplace_back(~tree[child].total.weight,
                               children[at].size() == 1 ? "" : on_one_line(name(tree[child].key)), child);
        std::ranges::sort(order, std::greater());
        for (const auto& [rank, text, child] : order)
            pending.emplace_back(child, depth + 1, child == std::get<2>(order.front()));
    }
    return lines;
}

image_id report_trees::image(u32 key) const {
    key = unsplit(key);
    return key < symbol_count() ? shown_.symbols[symbol_id{key}].image : image_id{(key - symbol_count()) / 2};
}

std::string report_trees::name(u32 key) const {
    key = unsplit(key);
    if (key < symbol_count())
        return frame_name(shown_, symbol_id{key});
    return std::string(program_name(shown_.image_of(image(key)).name));
}

call_site report_trees::site(u32 key) const {
    return key < first_split() ? call_site{} : sites_[splits_[key - first_split()].second];
}

} // namespace opsift
