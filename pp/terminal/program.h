// What the five programs do alike: parse the command line, show messages and progress, and turn an
// exception into status 1.
#pragma once

#include "libutil++/diagnostics.h"
#include "pp/options/options.h"

#include <functional>

namespace opsift {

// Returns the exit status.
using program_body = std::function<int(arguments& given, diagnostics& messages)>;

int run_program(const char* name, std::span<const option_group> groups, std::span<char*> argv,
                const program_body& body);

// Whether notes and progress are shown, so that work for them can be skipped.
bool shows_notes();

} // namespace opsift
