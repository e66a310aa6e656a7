// The outputs of --overview.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// These two show less until they are within 6,000 bytes, and text until it fits a screen.
void write_text_overview(const overview& made, const format_options& options, output& out);
void write_markdown_overview(const overview& made, const format_options& options, output& out);

void write_csv_overview(const overview& made, const format_options& options, output& out);
void write_json_overview(const overview& made, const format_options& options, output& out);

} // namespace opsift
