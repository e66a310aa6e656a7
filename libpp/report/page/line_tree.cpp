#include "libpp/report/page/line_tree.h"

#include "libutil++/numbering.h"

#include <cmath>
#include <tuple>

namespace opsift {
namespace {

// Of a whole event. It leaves room for a stack of the greatest depth to count once a frame.
constexpr double whole_rank = 0x1p32;

class spot_finder {
public:
    spot_finder(u32 key_count, line_tree& made) : made_(made) {
        for (u32 key = 0; key < key_count; ++key)
            made.spots.push_back({key});
    }

    u32 spot_of(const stack_node& node, std::span<const inlined_call> calls) {
        const u32 key = index_of(node.symbol);
        if (calls.empty() && node.line.line == 0)
            return key;
        const auto [known, is_new] =
            of_places_.try_emplace({key, node.address, node.line.file, node.line.line}, key);
        if (!is_new)
            return known->second;
        std::vector<u32> lines;
        for (const inlined_call& call : calls)
            if (const u32 line = line_of(key, call.call_site); line != no_key)
                lines.push_back(line);
        lines.push_back(line_of(key, node.line));
        if (lines.front() == no_key)
            return key;
        const auto [found, is_new_spot] = of_lines_.try_emplace(lines, made_.spots.size());
        if (is_new_spot)
            made_.spots.push_back({key, std::move(lines)});
        return known->second = found->second;
    }

private:
    u32 line_of(u32 key, const source_line& line) {
        if (line.line == 0 || line.file_name().empty())
            return no_key;
        const u32 number = lines_.add({key, files_.add(line.file_name()), line.line});
        if (number == made_.lines.size())
            made_.lines.push_back({key, line.file_name(), line.line});
        return number;
    }

    line_tree& made_;
    text_numbering files_;
    numbering<std::tuple<u32, u32, u32>> lines_;
    hash_map<std::vector<u32>, u32> of_lines_;
    hash_map<std::tuple<u32, u64, const std::string_view*, u32>, u32> of_places_;
};

// A recursive function ranks higher than its inclusive cost would have it, which does no harm.
void add_ranks(line_tree& made) {
    std::vector<u64> of_spots(made.spots.size());
    for (const tree_node& node : std::span(made.nodes).subspan(1))
        of_spots[node.key] += node.total.weight;
    for (size_t at = 0; at < of_spots.size(); ++at) {
        const auto& [key, lines] = made.spots[at];
        made.key_ranks[key] += of_spots[at];
        // One inlined call of the standard library is a dozen lines that each have all its cost.
        for (const u32 line : lines)
            if (line != no_key &&
                (line == lines.back() || made.lines[line].file == made.lines[lines[0]].file))
                made.lines[line].rank += of_spots[at];
    }
}

} // namespace

cost_ranker::cost_ranker(const report& built) : built_(built) {
    for (const measure& summed : built.measures)
        scales_.add(whole_rank /
                    static_cast<double>(std::max<u64>(summed.weight(built.total_of(summed)), 1)));
}

u64 cost_ranker::operator()(class_id of, const cost& value) const {
    const double rank = static_cast<double>(built_.weight(of, value)) * scales_[built_.classes[of].measure];
    return static_cast<u64>(std::ceil(std::min(rank, whole_rank))); // an edge may weigh more than all samples
}

line_tree make_line_tree(const report& built, const report_trees& trees, workers pool) {
    line_tree made{.key_ranks = std::vector<u64>(trees.first_split())};
    spot_finder finder(trees.first_split(), made);
    tree_keys keys = trees.keys();
    for_each_node_with_calls(built, pool, [&](const stack_node& node, std::span<const inlined_call> calls) {
        keys.of_node.add(finder.spot_of(node, calls));
    });

    const cost_ranker rank_of(built);
    std::vector<weighted_sample> samples;
    samples.reserve(built.stacks->samples.size());
    for (const stack_sample& sample : built.stacks->samples)
        samples.push_back({&sample, {rank_of(sample.of, sample.value)}});
    made.nodes = merge_stacks(built, keys, samples, &made.ends);

    add_ranks(made);
    for (const call_sample& call : built.stacks->calls)
        for (const symbol_id end : {call.caller.symbol, call.callee})
            made.key_ranks[index_of(end)] += rank_of(call.of, call.value);
    return made;
}

} // namespace opsift
