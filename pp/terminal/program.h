// What the five programs do alike: parse the command line, show messages and progress, and turn an
// exception into status 1.
#pragma once

#include "libpp/driver/tools.h"
#include "pp/options/options.h"

namespace opsift {

// Returns the exit status.
int run_program(const invocation& started, request_parser* parse, tool* body);

} // namespace opsift
