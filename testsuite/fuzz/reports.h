// Takes an input all the way to a report, since what a reader lets through must suit every later pass.
#pragma once

#include "testsuite/support/scratch.h"

#include <string>

namespace opsift::testing {

// Reports on `input`, with the binaries of `root`. Any number chooses one of the
// reports and formats.
void write_some_report(const scratch& root, const std::string& input, size_t choice);

// The same for the reports that need a perf.data with switches.
void write_some_report_of_time(const scratch& root, const std::string& input, size_t choice);

// `input` in pprof's format, unpacked.
std::string converted_to_pprof(const scratch& root, const std::string& input);

} // namespace opsift::testing
