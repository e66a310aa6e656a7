// Folded stacks, as flame graph tools read them: sorted lines of `app;outer;inner COUNT`.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// Adds up all classes. Throws if they are of several events.
void write_folded(const report& built, const format_options& options, output& out);

} // namespace opsift
