// The text of --breakdown and --cover-set.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_breakdown(const report& built, const format_options& options, output& out);

// A line for each of report::covers.
void write_cover_sets(const report& built, output& out);

} // namespace opsift
