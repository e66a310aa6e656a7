// Which symbols of the runs are one row of their comparison.
#pragma once

#include "libpp/compare/paired_images.h"

namespace opsift {

struct paired_symbols {
    std::vector<paired_symbol> symbols; // the total, and then by image and full name
    id_vector<symbol_id, u32> of_symbol;
    paired_images images;
    std::vector<bool> is_selected; // by -i and -e, in any spelling that any run has for it
};

paired_symbols pair_symbols(const report& all_runs, const run_table& runs, const query& options,
                            const symbol_finder& files);

} // namespace opsift
