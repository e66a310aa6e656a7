// --format=html: a profile as one page that works offline. report.js reads the data written here.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_html(const report& shown, const format_options& options, output& out);

} // namespace opsift
