// opreport --baseline: compares runs, and is a gate for CI.
#pragma once

#include "libpp/driver/tool_run.h"

namespace opsift {

// Returns the exit status: 3 if the gate fails.
int compare_with_baseline(request& given, tool_run& steps);

} // namespace opsift
