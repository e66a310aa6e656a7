#include "libpp/report/overview/hot_paths.h"

#include "libpp/report/stacks/inclusive_costs.h"
#include "libutil++/hash.h"

#include <map>

namespace opsift {
namespace {

// Samples, and the frame of theirs that a path has reached.
struct climber {
    node_id at{};
    cost value;
};

class path_finder {
public:
    path_finder(const report& built, const symbol_roles& roles, class_id of)
        : built_(built), nodes_(built.stacks->nodes), of_(of) {
        callers_.reserve(nodes_.size());
        for (const auto& [parent, symbol, address, line] : nodes_) {
            const bool is_passed_over = parent != no<node_id> && (nodes_[parent].symbol == symbol ||
                                                                  !roles.is_shown(nodes_[parent].symbol));
            callers_.add(is_passed_over ? callers_[parent] : parent);
        }
    }

    std::vector<hot_path> find(size_t most) const {
        hash_map<u64, u64> weights;
        for (const stack_sample& sample : built_.stacks->samples)
            if (is_wanted(sample))
                weights[call_of(sample.stack)] += built_.weight(of_, sample.value);
        std::vector<std::pair<u64, u64>> calls(std::min(most, weights.size()));
        std::partial_sort_copy(weights.begin(), weights.end(), calls.begin(), calls.end(),
                               [](const auto& left, const auto& right) {
                                   return std::pair(right.second, left.first) <
                                          std::pair(left.second, right.first);
                               });
        std::map<u64, std::vector<climber>> members;
        for (const auto& [call, weight] : calls)
            members[call];
        for (const stack_sample& sample : built_.stacks->samples)
            if (is_wanted(sample))
                if (const auto found = members.find(call_of(sample.stack)); found != members.end())
                    found->second.push_back({sample.stack, sample.value});

        std::vector<hot_path> paths;
        paths.reserve(calls.size());
        for (const auto& [call, weight] : calls)
            paths.push_back(climb(std::move(members[call]), weight - weight / 2));
        std::ranges::stable_sort(paths, std::greater(),
                                 [&](const hot_path& path) { return built_.weight(of_, path.value); });
        return paths;
    }

private:
    bool is_wanted(const stack_sample& sample) const {
        return sample.of == of_ && callers_[sample.stack] != no<node_id>;
    }

    u64 call_of(node_id callee) const {
        return pair_key(nodes_[callee].symbol, nodes_[callers_[callee]].symbol);
    }

    hot_path climb(std::vector<climber> climbers, u64 least) const {
        hot_path path{{nodes_[climbers.front().at].symbol}};
        for (;;) {
            std::map<symbol_id, cost> by_caller;
            for (climber& each : climbers)
                if (each.at = callers_[each.at]; each.at != no<node_id>)
                    by_caller[nodes_[each.at].symbol] += each.value;
            const auto heaviest = std::ranges::max_element(
                by_caller, {}, [&](const auto& entry) { return built_.weight(of_, entry.second); });
            path.has_callers = !by_caller.empty();
            if (!path.has_callers || built_.weight(of_, heaviest->second) < least)
                break;
            path.frames.push_back(heaviest->first);
            path.value = heaviest->second;
            std::erase_if(climbers, [&](const climber& each) {
                return each.at == no<node_id> || nodes_[each.at].symbol != heaviest->first;
            });
        }
        std::ranges::reverse(path.frames);
        return path;
    }

    const report& built_;
    const id_vector<node_id, stack_node>& nodes_;
    class_id of_;
    id_vector<node_id, node_id> callers_; // the nearest frame that a path shows
};

} // namespace

std::vector<hot_path> find_hot_paths(const report& built, const symbol_roles& roles, class_id of,
                                     size_t most) {
    return path_finder(built, roles, of).find(most);
}

id_vector<symbol_id, u64> heaviest_calls(const report& built, const symbol_roles& roles, class_id of) {
    keyed_frames frames = key_frames(built.stacks->nodes, built.symbols.size(), &stack_node::symbol);
    const std::vector<std::pair<u32, u32>> calls = key_by_calls(frames);
    inclusive_costs sums(std::move(frames));
    for (const stack_sample& sample : built.stacks->samples)
        if (sample.of == of)
            sums.add(index_of(sample.stack), sample.value);
    id_vector<symbol_id, u64> heaviest(built.symbols.size());
    for (const auto& [call, sum] : sums.take()) {
        const symbol_id caller{calls[call].first};
        const symbol_id callee{calls[call].second};
        if (index_of(caller) != no_key && caller != callee && (roles.is_own(callee) || !roles.is_own(caller)))
            heaviest[caller] = std::max(heaviest[caller], built.weight(of, sum));
    }
    return heaviest;
}

} // namespace opsift
