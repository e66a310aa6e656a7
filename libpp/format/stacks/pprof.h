// --format=pprof: a gzipped profile.proto that needs no binaries.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// Refuses a terminal.
void write_pprof(const report& shown, const format_options& options, output& out);

} // namespace opsift
