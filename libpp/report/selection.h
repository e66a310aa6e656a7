// What a report says of the filters that chose its samples.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

// "Selected by tid:7 --focus=parse: 12.50% of the samples". `left` has the samples of each measure. Empty
// without filters, and for a session, whose header is OProfile's.
std::string describe_selection(const report& built, const id_vector<measure_id, u64>& left);

} // namespace opsift
