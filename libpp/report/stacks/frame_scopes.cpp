#include "libpp/report/stacks/frame_scopes.h"

namespace opsift {

// An inlined frame has the address of the frame that holds it, which has a binary.
frame_scopes::frame_scopes(const report& built, workers pool)
    : built_(built), maps_(built.source->images.size()) {
    struct of_image {
        const symbol_source* binary = nullptr;
        std::vector<address_range> ranges;
    };
    id_vector<image_id, of_image> wanted(built.source->images.size());
    for (const stack_node& node : built.stacks->nodes)
        if (const symbol& entry = built.symbols[node.symbol]; entry.source && entry.source->has_lines()) {
            wanted[entry.image].binary = entry.source;
            wanted[entry.image].ranges.push_back({node.address, node.address + 1});
        }
    for (const image_id id : wanted.ids()) {
        make_disjoint(wanted[id].ranges);
        if (wanted[id].binary)
            wanted[id].binary->map_code(wanted[id].ranges, maps_[id], pool);
    }
}

const code_scope* frame_scopes::innermost(const stack_node& node) const {
    const code_stretch* found = range_at(maps_[built_.symbols[node.symbol].image].stretches, node.address);
    return found ? found->scope : nullptr;
}

u32 frame_scopes::declaration_line(const stack_node& node) const {
    const symbol& entry = built_.symbols[node.symbol];
    for (const code_scope* scope = innermost(node); scope; scope = scope->parent)
        if (scope->name == entry.raw_name || (!scope->parent && entry.source))
            return scope->declared_at;
    return 0;
}

} // namespace opsift
