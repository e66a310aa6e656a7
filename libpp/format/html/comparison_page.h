// A comparison as one HTML file: a differential flame graph, and a table of the changes.
#pragma once

#include "libpp/format/compare/comparison_formats.h"

namespace opsift {

void write_html_comparison(const comparison& compared, const format_options& options, output& out);

} // namespace opsift
