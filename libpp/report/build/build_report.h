// Answers a query.
#pragma once

#include "libpp/name/named_profile.h"
#include "libpp/report/query.h"
#include "libpp/report/report.h"
#include "libpp/report/stacks/group_costs.h"

namespace opsift {

// The report borrows the profile, which must have been named if the query needs names.
report build_report(const named_profile& named, const query& asked);

} // namespace opsift
