// Pages that are one file and work offline.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// --format=html: a profile as one page that works offline. report.js reads the data written here.
void write_html(const report& shown, const format_options& options, output& out);

// A comparison as one HTML file: a differential flame graph, and a table of the changes.
void write_html_comparison(const comparison& compared, const format_options& options, output& out);

} // namespace opsift
