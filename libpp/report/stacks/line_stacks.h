// Stacks whose frames are lines: the sampled one, and the site of each call, real or inlined.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

// The stacks of a report with places, without its edges. Above a node in inlined code there is one more for
// each inlined call, outermost first, with the node's symbol and address and the line of that call. A report
// with --inline has such nodes already, under the names of the inlined functions, and gets no more.
stack_table stacks_of_lines(const report& built, workers pool);

} // namespace opsift
