// Finds the row of a frame, and adds one for a symbol that has no samples of its own.
#pragma once

#include "libpp/report/build/passes.h"
#include "libutil++/hash.h"

namespace opsift {

class row_lookup {
public:
    row_lookup(const image_identity& identity, report& built)
        : identity_(identity), built_(built), first_rows_(built.symbols.size(), {no<image_id>, 0}) {
        for (u32 index = 0; index < built.rows.size(); ++index)
            find_or_claim(built.rows[index].app, built.rows[index].symbol, index);
    }

    u32 row_of(image_id app, symbol_id id) {
        if (built_.images_are_apps)
            app = identity_.same_name[built_.symbols[id].image];
        const auto next = static_cast<u32>(built_.rows.size());
        const u32 index = find_or_claim(app, id, next);
        if (index == next)
            built_.rows.push_back({.app = app, .image = built_.symbols[id].image, .symbol = id});
        return index;
    }

private:
    // Most symbols belong to one app, and are found without hashing.
    u32 find_or_claim(image_id app, symbol_id id, u32 index) {
        auto& first = first_rows_[id];
        if (first.first == no<image_id>)
            first = {app, index};
        if (first.first == app)
            return first.second;
        return other_rows_.try_emplace(pair_key(app, id), index).first->second;
    }

    const image_identity& identity_;
    report& built_;
    id_vector<symbol_id, std::pair<image_id, u32>> first_rows_;
    hash_map<u64, u32> other_rows_;
};

} // namespace opsift
