#include "libpp/report/analysis/function_views.h"

#include "libpp/report/stacks/call_tree.h"
#include "libpp/report/stacks/group_costs.h"
#include "libutil++/numbering.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace opsift {
namespace {

// Apart from its costs, what tells an entry from the others of its list.
auto identity_of(const function_entry& entry) {
    return std::tuple(entry.symbol, entry.site.content());
}

// Whether they are under one top folder, as a project's files are, and unlike the system's headers.
bool is_near(const source_line& one, const source_line& other) {
    const auto top = [](std::string_view path) {
        return path.starts_with('/') ? path.substr(0, path.find('/', 1)) : "";
    };
    return !other.file || top(one.file_name()) == top(other.file_name());
}

class function_viewer {
public:
    function_viewer(const report& built, const id_vector<symbol_id, u8>& is_chosen, double threshold,
                    workers pool)
        : built_(built), stacks_(*built.stacks), is_chosen_(is_chosen), threshold_(threshold), pool_(pool) {}

    std::vector<function_view> run() && {
        add_totals();
        add_stack_calls();
        add_edges();
        add_lines();
        add_starts();
        std::vector<function_view> views;
        for (auto& [key, view] : views_) {
            const u64 least = least_weight(built_.total_weight(view.of), threshold_);
            if (weight_of(view) < least)
                continue;
            weights_.try_emplace(view.symbol, built_.measures.size())
                .first->second[index_of(built_.classes[view.of].measure)] += weight_of(view);
            for (auto* list : {&view.callers, &view.callees, &view.lines})
                settle(view, least, *list);
            views.push_back(std::move(view));
        }
        sort(views);
        return views;
    }

private:
    bool is_chosen(symbol_id id) const { return is_chosen_[id] != 0; }

    function_view& view_of(symbol_id id, class_id of) {
        return views_.try_emplace({id, of}, function_view{.symbol = id, .of = of}).first->second;
    }

    void add_totals() {
        for (const row& entry : built_.rows) {
            if (!is_chosen(entry.symbol))
                continue;
            for (const auto& [value, of] : built_[entry.costs])
                view_of(entry.symbol, of).self += value;
            for (const auto& [value, of] : built_[built_.inclusive_of(entry)])
                view_of(entry.symbol, of).inclusive += value;
        }
    }

    // A call counts once a sample, as in the call graph.
    void add_stack_calls() {
        std::vector<u32> called; // the frames of chosen functions that have a caller
        std::vector<stack_node> callers;
        // Key 0 is for the frames that no call of interest leads to.
        keyed_frames by_callee = key_frames(stacks_.nodes, 0, [](const stack_node&) { return 0U; });
        keyed_frames by_site = by_callee;
        numbering<std::pair<symbol_id, symbol_id>> arcs;
        for (const node_id id : stacks_.nodes.ids()) {
            const stack_node& node = stacks_.nodes[id];
            if (node.parent == no<node_id>)
                continue;
            const stack_node& caller = stacks_.nodes[node.parent];
            if (is_chosen(caller.symbol))
                by_callee.keys[index_of(id)] = 1 + arcs.add({caller.symbol, node.symbol});
            if (is_chosen(node.symbol)) {
                called.push_back(index_of(id));
                callers.push_back(caller);
            }
        }
        add_up(std::move(by_callee), arcs.keys().size(), [&](u32 key, class_id of, const cost& sum) {
            const auto [caller, callee] = arcs.keys()[key];
            view_of(caller, of).callees.push_back({callee, {}, sum, sum});
        });

        const site_table sites = find_call_sites(built_, callers, pool_);
        numbering<std::tuple<symbol_id, symbol_id, u32>> calls;
        for (size_t at = 0; at < called.size(); ++at)
            by_site.keys[called[at]] = 1 + calls.add({stacks_.nodes[node_id{called[at]}].symbol,
                                                      callers[at].symbol, sites.of_frames[at]});
        add_up(std::move(by_site), calls.keys().size(), [&](u32 key, class_id of, const cost& sum) {
            const auto [callee, caller, site] = calls.keys()[key];
            view_of(callee, of).callers.push_back({caller, sites.distinct[site], sum, sum});
        });
    }

    // Calls add(key - 1, class, inclusive cost) for each key but 0.
    template <class Add>
    void add_up(keyed_frames frames, size_t count, Add add) const {
        frames.key_count = count + 1;
        inclusive_costs sums(std::move(frames));
        sums.add_groups(stacks_.samples, class_number, [&](const stack_sample& member) {
            for (const auto& [key, sum] : sums.take())
                if (key != 0)
                    add(key - 1, member.of, sum);
        });
    }

    void add_edges() {
        std::vector<const call_sample*> called;
        std::vector<stack_node> callers;
        for (const call_sample& call : stacks_.calls) {
            if (is_chosen(call.caller.symbol))
                view_of(call.caller.symbol, call.of)
                    .callees.push_back({call.callee, {}, call.value, call.value});
            if (is_chosen(call.callee)) {
                called.push_back(&call);
                callers.push_back(call.caller);
            }
        }
        const site_table sites = find_call_sites(built_, callers, pool_);
        for (size_t at = 0; at < called.size(); ++at) {
            const call_sample& call = *called[at];
            view_of(call.callee, call.of)
                .callers.push_back(
                    {call.caller.symbol, sites.distinct[sites.of_frames[at]], call.value, call.value});
        }
    }

    void add_lines() {
        group_pairing chosen;
        for (const symbol_id id : built_.symbols.ids())
            chosen.same_symbol.add(is_chosen(id) ? id : no<symbol_id>);
        const group_table table = cost_groups(
            built_, {.keys = {group_key::symbol, group_key::line}, .is_inclusive = true}, chosen, pool_);
        for (const group_cost& entry : table.costs)
            if (const group& line = table.groups[entry.group]; line.line.line != 0)
                view_of(line.symbol, entry.of)
                    .lines.push_back({line.symbol, {line.line}, entry.self, entry.inclusive});
    }

    // A function's first instruction may be of inlined code. An input that names its functions does not say
    // where they start.
    void add_starts() {
        std::vector<stack_node> starts;
        for (const auto& [key, view] : views_) {
            const symbol& named = built_.symbols[view.symbol];
            starts.push_back(
                {no<node_id>, view.symbol, named.address, named.source ? named.start : source_line{}});
        }
        const site_table sites = find_call_sites(built_, starts, pool_);
        size_t at = 0;
        for (auto& [key, view] : views_)
            view.start = sites.distinct[sites.of_frames[at++]].line;
    }

    u64 weight_of(const function_view& view, const function_entry& entry) const {
        return built_.weight(view.of, built_.inclusive ? entry.inclusive : entry.self);
    }

    // One inlined call of the standard library is a dozen lines that each have all its cost. They would crowd
    // out the function's own, so they go by their self cost.
    u64 rank_of(const function_view& view, const function_entry& entry) const {
        return built_.has_inlined_frames || is_near(entry.site.line, view.start)
                   ? weight_of(view, entry)
                   : built_.weight(view.of, entry.self);
    }

    // Without stacks there is no inclusive cost, and a function that only calls must not count as nothing.
    u64 weight_of(const function_view& view) const {
        if (built_.inclusive)
            return built_.weight(view.of, view.inclusive);
        u64 sum = built_.weight(view.of, view.self);
        for (const function_entry& callee : view.callees)
            sum += weight_of(view, callee);
        return sum;
    }

    auto content_of(symbol_id id) const {
        const symbol& named = built_.symbols[id];
        return std::tie(named.name, built_.image_of(named.image).name, named.address);
    }

    void settle(const function_view& view, u64 least, std::vector<function_entry>& entries) const {
        // Edges come once for each address and program.
        std::ranges::sort(entries, {}, identity_of);
        size_t kept = 0;
        for (const function_entry& next : entries) {
            if (kept == 0 || identity_of(entries[kept - 1]) != identity_of(next)) {
                entries[kept++] = next;
                continue;
            }
            entries[kept - 1].self += next.self;
            entries[kept - 1].inclusive += next.inclusive;
        }
        entries.resize(kept);

        std::erase_if(entries, [&](const function_entry& entry) {
            return weight_of(view, entry) == 0 || rank_of(view, entry) < least;
        });
        std::ranges::stable_sort(entries, {}, [&](const function_entry& entry) {
            return std::tuple(~rank_of(view, entry), ~weight_of(view, entry), content_of(entry.symbol));
        });
    }

    // By the weight in each event in turn. The views of a function stay together.
    void sort(std::vector<function_view>& views) const {
        // The shorter name is more likely the one meant: "main" before "__libc_start_main".
        const auto tie_of = [&](symbol_id id) {
            return std::pair(built_.symbols[id].name.size(), content_of(id));
        };
        std::ranges::stable_sort(views, [&](const function_view& left, const function_view& right) {
            const std::vector<u64>& one = weights_.at(left.symbol);
            const std::vector<u64>& other = weights_.at(right.symbol);
            // Not `>`: on a big-endian machine, GCC 12's library compares only the first bytes of such
            // vectors.
            return one != other ? std::ranges::lexicographical_compare(other, one)
                                : tie_of(left.symbol) < tie_of(right.symbol);
        });
    }

    const report& built_;
    const stack_table& stacks_;
    const id_vector<symbol_id, u8>& is_chosen_;
    double threshold_;
    workers pool_;
    std::map<std::pair<symbol_id, class_id>, function_view> views_;
    std::map<symbol_id, std::vector<u64>> weights_; // by measure
};

} // namespace

std::vector<function_view> view_functions(const report& built, const id_vector<symbol_id, u8>& is_chosen,
                                          double threshold, workers pool) {
    return function_viewer(built, is_chosen, threshold, pool).run();
}

} // namespace opsift
