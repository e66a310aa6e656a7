// A ratio in a text report.
#pragma once

#include "libpp/report/ratio.h"

namespace opsift {

// "2.00 (1.74-2.30)", or nothing.
std::string ratio_text(const std::optional<ratio_estimate>& found);

// Borrows its pair from a report.
struct ratio_column {
    const ratio_pair* pair;
    size_t width; // of its title, and of the rows that are shown

    std::string text(const report& built, stretch<class_cost> costs) const {
        return ratio_text(estimate_ratio(built, *pair, costs));
    }
};

std::vector<ratio_column> ratio_columns(const report& built);

} // namespace opsift
