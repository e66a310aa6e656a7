#include "libpp/name/symbol_list.h"

#include <algorithm>

namespace opsift {
namespace {

symbol describe_slot(const image_slots& owner, u32 slot, bool has_lines) {
    if (slot == owner.rest)
        return {.raw_name = no_symbols,
                .name = no_symbols,
                .image = owner.image,
                .kind = owner.has_names ? symbol_kind::uncovered : symbol_kind::whole_image};
    if (slot >= owner.first_given) {
        const given_name& given = owner.given[slot - owner.first_given];
        return {.raw_name = given.name,
                .address = given.start,
                .start = has_lines ? given.first_line : source_line{},
                .image = owner.image};
    }
    const auto& [source, first] =
        *(std::ranges::upper_bound(owner.binaries, slot, {}, &image_slots::binary::first) - 1);
    const symbol_entry found = source->symbol(slot - first);
    return {.raw_name = found.name,
            .address = found.address,
            .size = found.size,
            .image = owner.image,
            .source_index = slot - first,
            .source = source};
}

} // namespace

id_vector<symbol_id, symbol> symbol_list::describe(bool has_lines, workers pool) const {
    id_vector<symbol_id, symbol> symbols;
    resize_populated(pool, symbols, slots.size());
    parallel_ranges(pool, slots.size(), 4096, [&](size_t begin, size_t end) {
        auto owner = images.begin();
        for (size_t at = begin; at < end; ++at) {
            const auto id = static_cast<symbol_id>(at);
            if (slots[id] > owner->rest)
                owner = std::ranges::lower_bound(owner, images.end(), slots[id], {}, &image_slots::rest);
            symbols[id] = describe_slot(*owner, slots[id], has_lines);
        }
    });
    return symbols;
}

} // namespace opsift
