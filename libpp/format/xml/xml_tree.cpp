#include "libpp/format/xml/xml_tree.h"

#include "libpp/report/costs.h"
#include "libutil++/prefetch.h"

namespace opsift {
namespace {

constexpr u32 no_id = ~u32{0};

void split_by_app(const report& built, xml_tree& tree) {
    const class_range everything{class_id{}, static_cast<class_id>(built.classes.size())};
    for (const u32 index : built.shown) {
        const row& entry = built.rows[index];
        if (tree.branches.empty() || tree.branches.back().app != entry.app)
            tree.branches.push_back({entry.app, everything});
        tree.branches.back().symbols.push_back({index, entry.costs});
    }
}

void split_by_thread(const report& built, xml_tree& tree) {
    id_vector<class_id, u32> thread_of;
    const profile_class* previous = nullptr;
    for (const class_id id : built.classes.ids()) {
        const profile_class& column = built.classes[id];
        if (previous == nullptr || previous->tgid != column.tgid || previous->tid != column.tid)
            tree.branches.push_back({column.app, {id, id}});
        tree.branches.back().classes.end = static_cast<class_id>(index_of(id) + 1);
        thread_of.add(static_cast<u32>(tree.branches.size() - 1));
        previous = &column;
    }

    for (size_t place = 0; place < built.shown.size(); ++place) {
        if (place + 16 < built.shown.size()) {
            prefetch(std::span(&built.rows[built.shown[place + 16]], 1));
            prefetch(built[built.rows[built.shown[place + 8]].costs]);
        }
        const u32 index = built.shown[place];
        const row& entry = built.rows[index];
        const auto element_in = [&](class_id of, u32 first_cost) -> xml_symbol& {
            std::vector<xml_symbol>& symbols = tree.branches[thread_of[of]].symbols;
            if (symbols.empty() || symbols.back().row != index)
                symbols.push_back({index, {first_cost, 0}});
            return symbols.back();
        };
        for (u32 at = entry.costs.first; at < entry.costs.first + entry.costs.count; ++at)
            ++element_in(built.costs[at].of, at).costs.count;
        const row_calls calls = built.calls_of(entry);
        for (const stretch<class_cost> arcs : {calls.callers_total, calls.callees_total})
            for (const class_cost& part : built[arcs])
                element_in(part.of, 0);
    }
    std::erase_if(tree.branches, [](const xml_branch& thread) { return thread.symbols.empty(); });
    if (!built.images_are_apps)
        for (xml_branch& thread : tree.branches)
            thread.app = built.rows[thread.symbols.front().row].app;
}

void find_modules(const report& built, bool is_thread, xml_branch& branch) {
    class_sums sums(built.classes.size());
    for (u32 first = 0, end = 0; first < branch.symbols.size(); first = end) {
        const row& leader = built.rows[branch.symbols[first].row];
        for (; end < branch.symbols.size(); ++end) {
            const row& entry = built.rows[branch.symbols[end].row];
            if (entry.app != leader.app || entry.image != leader.image)
                break;
            sums.add(built[branch.symbols[end].costs]);
        }
        branch.modules.push_back({leader.image, false, {first, end - first}});
        sums.take(branch.modules.back().counts);
    }
    if (is_thread) {
        for (const xml_module& module : branch.modules)
            sums.add(module.counts);
        sums.take(branch.counts);
        return;
    }
    const auto own = std::ranges::find_if(branch.modules, [&](const xml_module& module) {
        return built.image_of(module.image).name == built.image_of(branch.app).name;
    });
    if (own != branch.modules.end()) {
        own->is_own = true;
        std::rotate(branch.modules.begin(), own, own + 1);
    }
}

// Calls `visit` for a row's symbol, and then for those of its callers and callees.
template <class Visit>
void for_each_mention(const report& built, u32 index, Visit visit) {
    const row& entry = built.rows[index];
    visit(entry.symbol);
    const row_calls calls = built.calls_of(entry);
    for (const stretch<arc> list : {calls.callers, calls.callees})
        for (const arc& link : built[list])
            visit(built.rows[link.row].symbol);
}

void number_details(const report& built, const xml_branch& branch, xml_symbol& element, xml_tree& tree) {
    const row& entry = built.rows[element.row];
    tree.places.resize(tree.by_id.size());
    std::vector<xml_tree::place>& places = tree.places[tree.ids[entry.symbol]];
    if (!places.empty())
        element.first_detail = places.back().element->first_detail + places.back().element->detail_count;
    for (const detail& sampled : built.details_of(entry))
        element.detail_count += static_cast<u32>(branch.classes.select(built[sampled.costs]).size());
    places.push_back({&branch, &element});
}

void number_symbols(const report& built, xml_tree& tree) {
    tree.ids.resize(built.symbols.size(), no_id);
    std::vector<bool> is_numbered(built.rows.size());
    const auto number = [&](symbol_id id) {
        if (tree.ids[id] == no_id) {
            tree.ids[id] = static_cast<u32>(tree.by_id.size());
            tree.by_id.push_back(id);
        }
    };
    for (xml_branch& branch : tree.branches)
        for (const xml_module& module : branch.modules)
            for (xml_symbol& element :
                 std::span(branch.symbols).subspan(module.symbols.first, module.symbols.count)) {
                if (!is_numbered[element.row])
                    for_each_mention(built, element.row, number);
                is_numbered[element.row] = true;
                if (built.details)
                    number_details(built, branch, element, tree);
            }

    std::vector<bool> is_listed(built.symbols.size());
    for (const u32 index : built.shown)
        for_each_mention(built, index, [&](symbol_id id) {
            if (!is_listed[index_of(id)] && tree.ids[id] != no_id)
                tree.listed.push_back(id);
            is_listed[index_of(id)] = true;
        });
}

} // namespace

std::span<const class_cost> class_range::select(std::span<const class_cost> costs) const {
    return {std::ranges::lower_bound(costs, first, {}, &class_cost::of),
            std::ranges::lower_bound(costs, end, {}, &class_cost::of)};
}

xml_tree lay_out_tree(const report& built, workers pool) {
    xml_tree tree{.has_threads = std::ranges::any_of(built.classes, [](const profile_class& column) {
                      return column.tgid != all || column.tid != all;
                  })};
    if (tree.has_threads)
        split_by_thread(built, tree);
    else
        split_by_app(built, tree);
    parallel_for(pool, tree.branches.size(),
                 [&](size_t index) { find_modules(built, tree.has_threads, tree.branches[index]); });
    number_symbols(built, tree);
    return tree;
}

} // namespace opsift
