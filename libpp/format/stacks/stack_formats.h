// The formats in which other tools read stacks.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// Folded stacks, as flame graph tools read them: sorted lines of `app;outer;inner COUNT`.
// Adds up all classes. Throws if they are of several events.
void write_folded(const report& built, const format_options& options, output& out);

// --format=pprof: a gzipped profile.proto that needs no binaries. Refuses a terminal.
void write_pprof(const report& shown, const format_options& options, output& out);

// --format=callgrind: costs by line and calls, for KCachegrind and callgrind_annotate.
void write_callgrind(const report& shown, const format_options& options, output& out);

} // namespace opsift
