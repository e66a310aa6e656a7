// From an arranged profile to a finished report.
#pragma once

#include "libpp/arrange/arrange_profiles.h"
#include "libpp/report/report_options.h"

namespace opsift {

// `needs` with all that they imply.
report_needs complete(report_needs needs);

// What either wants.
report_needs combine(const report_needs& left, const report_needs& right);

// The report borrows `samples` and the sources of `files`. A summary opens no binary.
report build_report(const profile& samples, const arrangement& arranged, const report_options& options,
                    symbol_finder& files);

} // namespace opsift
