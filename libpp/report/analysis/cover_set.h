// The fewest symbols that make up a given share of an event.
#pragma once

#include "libpp/report/exact_share.h"
#include "libpp/report/report.h"

namespace opsift {

// Fills report::covers, and leaves those rows shown that are in some set and reach the threshold. The rows
// must be in order, and no threshold must have been applied to them yet.
void keep_cover_sets(const exact_share& wanted, double threshold, report& built);

} // namespace opsift
