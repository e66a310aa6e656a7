// The order of symbol rows.
#pragma once

#include "libpp/report/query.h"
#include "libpp/report/report.h"

namespace opsift {

// A row of one report or another, as in a diff.
struct row_ref {
    const report* owner;
    const row* entry;
};

// The name in text and XML, where the one symbol of an image without any is named after the image.
inline std::string_view listed_name(const report& owner, const symbol& entry) {
    return entry.kind == symbol_kind::whole_image ? owner.image_of(entry.image).name : entry.name;
}

// The positions in `rows`, in order. Rows that are alike in everything keep theirs.
std::vector<u32> order_rows(std::span<const row_ref> rows, const order_options& options, workers pool);

// The order of rows that no key tells apart: by image, app, symbol and address, with full paths.
bool wins_tie(const report& owner, u32 left, u32 right);

} // namespace opsift
