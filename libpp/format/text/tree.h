// --tree: the call tree of each class, for a terminal.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// From the roots down.
void write_tree(const report& shown, const format_options& options, output& out);

// From the sampled symbols up to their callers.
void write_callers_tree(const report& shown, const format_options& options, output& out);

} // namespace opsift
