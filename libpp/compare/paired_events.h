// Whether the runs counted the same things, so that they can be compared.
#pragma once

#include "libpp/compare/comparison.h"

namespace opsift {

// Fills in only the names and units. Throws if a run lacks an event, or if `weight` is samples and those
// stand for different periods.
id_vector<measure_id, compared_event> pair_events(const report& all_runs, const run_table& runs,
                                                  weighting weight);

} // namespace opsift
