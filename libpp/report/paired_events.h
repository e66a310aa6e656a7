// Which classes of the runs count the same thing. The sampling rate is no part of that.
#pragma once

#include "libpp/report/comparison.h"

namespace opsift {

struct paired_events {
    std::vector<compared_event> events; // by name; only their names and units are filled in
    id_vector<class_id, u32> of_class;
};

// Throws if a run lacks an event, or if `weight` is samples and those stand for different periods.
paired_events pair_events(const report& all_runs, const run_table& runs, weighting weight);

} // namespace opsift
