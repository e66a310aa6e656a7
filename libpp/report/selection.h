// What a report says of the filters that chose its samples.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

// "Selected by tid:7 --focus=parse: 12.50% of the samples". `left` has the cost of each measure that is
// to be named. Empty without filters, and for a session, whose header is OProfile's.
std::string describe_selection(const report& built, const id_vector<measure_id, std::optional<cost>>& left);

// The nanoseconds of an event of time that the specification and --time have chosen.
u64 time_read(const report& built, const measure& summed);

} // namespace opsift
