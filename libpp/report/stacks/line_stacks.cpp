#include "libpp/report/stacks/line_stacks.h"

#include "libutil++/numbering.h"

#include <map>

namespace opsift {
namespace {

struct inlined_sites {
    std::vector<u64> addresses; // rising
    std::vector<std::vector<inlined_call>> calls;

    std::span<const inlined_call> at(u64 address) const {
        if (calls.empty())
            return {};
        return calls[static_cast<size_t>(std::ranges::lower_bound(addresses, address) - addresses.begin())];
    }
};

// Each binary is asked once, and for each address once.
std::map<const symbol_source*, inlined_sites> find_sites(const report& built,
                                                         std::span<const stack_node> frames, workers pool) {
    std::map<const symbol_source*, inlined_sites> found;
    for (const stack_node& node : frames)
        if (const symbol_source* binary = built.symbols[node.symbol].source)
            found[binary].addresses.push_back(node.address);
    for (auto& [binary, sites] : found) {
        if (!binary->has_lines())
            continue;
        parallel_sort(pool, sites.addresses, std::less());
        sites.addresses.erase(std::ranges::unique(sites.addresses).begin(), sites.addresses.end());
        sites.calls = binary->find_inlined(sites.addresses, pool);
    }
    return found;
}

} // namespace

void for_each_node_with_calls(
    const report& built, workers pool,
    const std::function<void(const stack_node& node, std::span<const inlined_call> calls)>& visit) {
    const std::span<const stack_node> frames = built.stacks->nodes;
    const auto sites = find_sites(built, built.has_inlined_frames ? frames.first(0) : frames, pool);
    for (const stack_node& node : frames) {
        const auto binary = sites.find(built.symbols[node.symbol].source);
        visit(node,
              binary == sites.end() ? std::span<const inlined_call>() : binary->second.at(node.address));
    }
}

stack_table stacks_of_lines(const report& built, workers pool) {
    stack_table lined{.samples = built.stacks->samples};
    id_vector<node_id, node_id> innermost;
    for_each_node_with_calls(built, pool, [&](stack_node node, std::span<const inlined_call> calls) {
        if (node.parent != no<node_id>)
            node.parent = innermost[node.parent];
        for (const inlined_call& call : calls)
            node.parent = lined.nodes.add({node.parent, node.symbol, node.address, call.call_site});
        innermost.add(lined.nodes.add(node));
    });
    for (stack_sample& sample : lined.samples)
        sample.stack = innermost[sample.stack];
    return lined;
}

site_table find_call_sites(const report& built, std::span<const stack_node> frames, workers pool) {
    const auto sites = find_sites(built, built.has_inlined_frames ? frames.first(0) : frames, pool);
    site_table table;
    numbering<decltype(call_site().content())> numbers;
    for (const stack_node& frame : frames) {
        call_site site{frame.line};
        if (const auto binary = sites.find(built.symbols[frame.symbol].source); binary != sites.end())
            if (const auto calls = binary->second.at(frame.address);
                !calls.empty() && calls.front().call_site.file)
                site = {calls.front().call_site, frame.line};
        table.of_frames.push_back(numbers.add(site.content()));
        if (table.of_frames.back() == table.distinct.size())
            table.distinct.push_back(site);
    }
    return table;
}

} // namespace opsift
