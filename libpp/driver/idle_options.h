// For the programs that convert a profile. opreport has its own, larger table of rules.
#pragma once

#include "libpp/driver/tool_run.h"

namespace opsift {

// Warns of each option about inputs and binaries that has had no effect on what was read.
void warn_of_idle_options(const arguments& given, const chosen_inputs& inputs, const profile& samples,
                          diagnostics& messages);

} // namespace opsift
