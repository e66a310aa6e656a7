#include "libpp/report/selection.h"

#include "libpp/report/costs.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

// The others act while the input is read, and nothing keeps the time that they leave out.
bool leaves_profile_whole(std::string_view filter) {
    return filter.starts_with("event:") ||
           is_among(take_until(filter, '='),
                    {"--focus", "--ignore", "--hide", "--show", "--collapse-recursion", "--include-symbols",
                     "--exclude-symbols"});
}

// Empty if it is not known.
std::string share_left(const report& built, const measure& summed, const cost& left) {
    if (!summed.counted.made_as)
        return summed.recorded.samples == 0
                   ? ""
                   : fmt::format("{:.2f}% of the samples", percent_of(left.samples, summed.recorded.samples));
    return std::ranges::all_of(built.filters, leaves_profile_whole)
               ? fmt::format("{:.2f}% of the time", percent_of(left.period, time_read(built, summed)))
               : "";
}

} // namespace

u64 time_read(const report& built, const measure& summed) {
    u64 sum = 0;
    for (const slice& part : built.source->slices)
        if (built.source->events[part.key.event].made_as == summed.counted.made_as)
            for (const cell& entry : part.cells)
                sum += entry.value.period;
    return sum;
}

std::string describe_selection(const report& built, const id_vector<measure_id, std::optional<cost>>& left) {
    if (built.filters.empty() || built.classes.begin()->counted)
        return "";
    std::vector<std::string> shares;
    for (const measure_id id : built.measures.ids()) {
        const measure& summed = built.measures[id];
        const std::optional<cost>& own = left[id];
        if (const std::string text = own ? share_left(built, summed, *own) : ""; !text.empty())
            shares.push_back(built.measures.size() > 1 ? text + " of " + summed.name : text);
    }
    // op2calltree takes a line that starts with a hex digit, as "Filters" would, for the first symbol.
    return on_one_line(fmt::format("Selected by {}{}{}", join(built.filters, " "), shares.empty() ? "" : ": ",
                                   join(shares, ", ")));
}

} // namespace opsift
