#include "libpp/format/common/ratio_text.h"

#include "libutil++/formatting.h"

#include <cmath>

namespace opsift {

std::string ratio_text(const std::optional<ratio_estimate>& found) {
    if (!found)
        return {};
    // Three digits of the value, and no exponent.
    const int decimals =
        found->value > 0 ? std::max(0, 2 - static_cast<int>(std::floor(std::log10(found->value)))) : 0;
    if (!found->low || !found->high)
        return fmt::format("{:.{}f}", found->value, decimals);
    return fmt::format("{0:.{3}f} ({1:.{3}f}-{2:.{3}f})", found->value, *found->low, *found->high, decimals);
}

std::vector<ratio_column> ratio_columns(const report& built) {
    std::vector<ratio_column> columns;
    for (const ratio& each : built.ratios)
        for (const ratio_pair& pair : each.pairs) {
            ratio_column column{&pair, pair.title.size()};
            for (const u32 index : built.shown)
                column.width =
                    std::max(column.width, column.text(built, built.ranked_costs(built.rows[index])).size());
            columns.push_back(column);
        }
    return columns;
}

} // namespace opsift
