// --format=callgrind: costs by line and calls, for KCachegrind and callgrind_annotate.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_callgrind(const report& shown, const format_options& options, output& out);

} // namespace opsift
