// The lines above a report, and the advice below it.
#pragma once

#include "libpp/report/report.h"
#include "libutil++/diagnostics.h"

namespace opsift {

// The recording, and what each class counts. With `has_one_axis`, throws if the classes differ in two ways.
std::vector<std::string> header_lines(const report& built, bool has_one_axis);

// For formats that travel without standard error. Sorted, since threads give them in any order.
std::vector<std::string> warnings_to_show(const diagnostics& messages);

// If over 5% of the samples have no name, says where they are and what would help.
void note_unnamed_samples(const report& built, diagnostics& messages);

} // namespace opsift
