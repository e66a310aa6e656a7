// What to run after --overview.
#pragma once

#include "libpp/driver/request.h"
#include "libpp/report/overview/overview.h"

namespace opsift {

// Two or three commands for a shell, which read and select what `given` does.
std::vector<next_command> next_commands(const request& given, const overview& made);

// The one that gives the overview of that.
std::string overview_command(const request& given);

} // namespace opsift
