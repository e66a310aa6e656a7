// What inclusive costs are made of: the cost below each node of a report's stacks, and where a symbol
// first appears on a stack.
#pragma once

#include "libpp/report/report.h"
#include "libpp/report/stacks/call_tree.h"

namespace opsift {

// For each node, whether none of its callers has its symbol.
inline std::vector<bool> find_outermost(const stack_table& stacks, size_t symbol_count) {
    std::vector<u32> parents;
    std::vector<u32> symbols;
    parents.reserve(stacks.nodes.size());
    symbols.reserve(stacks.nodes.size());
    for (const stack_node& node : stacks.nodes) {
        parents.push_back(index_of(node.parent));
        symbols.push_back(index_of(node.symbol));
    }
    return find_outermost(parents, symbols, symbol_count);
}

// Adds up the costs below each node that some samples lead through, and touches no other: there may be
// thousands of classes to go through.
class subtree_sums {
public:
    explicit subtree_sums(const stack_table& stacks)
        : stacks_(stacks), sums_(stacks.nodes.size()), is_seen_(stacks.nodes.size()) {}

    void add(const stack_sample& entry) {
        sums_[entry.stack] += entry.value;
        const auto first = std::ssize(seen_);
        for (node_id id = entry.stack; id != no<node_id> && !is_seen_[index_of(id)];
             id = stacks_.nodes[id].parent) {
            is_seen_[index_of(id)] = true;
            seen_.push_back(id);
        }
        std::reverse(seen_.begin() + first, seen_.end());
    }

    // Calls visit(node, sum) for each, and starts again.
    template <class Visit>
    void drain(Visit visit) {
        for (; !seen_.empty(); seen_.pop_back()) {
            const node_id id = seen_.back();
            const cost sum = std::exchange(sums_[id], {});
            is_seen_[index_of(id)] = false;
            if (const node_id parent = stacks_.nodes[id].parent; parent != no<node_id>)
                sums_[parent] += sum;
            visit(id, sum);
        }
    }

private:
    const stack_table& stacks_;
    id_vector<node_id, cost> sums_;
    std::vector<bool> is_seen_;
    std::vector<node_id> seen_; // parents first
};

} // namespace opsift
