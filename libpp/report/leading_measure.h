// Which event to go by, where there is room for only one.
#pragma once

#include "libpp/report/report.h"

#include <tuple>

namespace opsift {

// The one that says most of where the time went. off-cpu comes last, as it is also added unasked; so do all
// events of time if they are `offered`.
inline measure_id leading_measure(const report& built, bool is_time_offered = false) {
    return std::ranges::max(measures_by_name(built), {}, [&](measure_id id) {
        const event& counted = built.measures[id].counted;
        const u64 samples = built.total_of(built.measures[id]).samples;
        return std::tuple(samples != 0, !(is_time_offered && counted.made_as),
                          counted.made_as != time_event::off_cpu, counted.made_as.has_value(),
                          counted.is_cpu_time, counted.is_exact, samples);
    });
}

} // namespace opsift
