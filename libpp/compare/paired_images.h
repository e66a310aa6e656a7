// Which images of the runs are one in their comparison.
#pragma once

#include "libpp/compare/comparison.h"

#include <span>

namespace opsift {

struct paired_images {
    id_vector<image_id, std::string_view> names;
    std::vector<renamed_image> renamed;
};

// Images pair by their stable names. Besides, one that only the baseline has goes by the name of one that
// only the candidate has, if it is plainly the same under another name: bench-old and bench-new, libz.so.1.2
// and libz.so.1.3. `symbol_names` are the stable names of the report's symbols.
paired_images pair_images(const report& all_runs, const run_table& runs,
                          std::span<const std::string> symbol_names);

} // namespace opsift
