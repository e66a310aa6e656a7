#include "libpp/report/selection.h"

#include "libpp/report/costs.h"
#include "libutil++/strings.h"

#include <fmt/core.h>

namespace opsift {

std::string describe_selection(const report& built, const id_vector<measure_id, u64>& left) {
    if (built.filters.empty() || built.classes.begin()->counted)
        return "";
    std::vector<std::string> shares;
    for (const measure_id id : built.measures.ids())
        if (const measure& summed = built.measures[id]; summed.recorded.samples != 0)
            shares.push_back(fmt::format("{:.2f}% of the samples{}",
                                         percent_of(left[id], summed.recorded.samples),
                                         built.measures.size() > 1 ? " of " + summed.name : ""));
    // op2calltree takes a line that starts with a hex digit, as "Filters" would, for the first symbol.
    return on_one_line(fmt::format("Selected by {}{}{}", join(built.filters, " "), shares.empty() ? "" : ": ",
                                   join(shares, ", ")));
}

} // namespace opsift
