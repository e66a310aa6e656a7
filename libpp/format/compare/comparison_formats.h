// The formats of a comparison.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_text_comparison(const comparison& compared, const format_options& options, output& out);

// For a comment on a pull request: at most some dozens of rows an event.
void write_markdown_comparison(const comparison& compared, const format_options& options, output& out);

void write_csv_comparison(const comparison& compared, const format_options& options, output& out);

// doc/comparison.schema.json describes it.
void write_json_comparison(const comparison& compared, const format_options& options, output& out);

} // namespace opsift
