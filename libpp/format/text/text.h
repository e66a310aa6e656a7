// OProfile's text reports, to the byte: the summary, symbols, details, the call graph and the diff.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_text(const report& built, const format_options& options, output& out);
void write_text_difference(const difference& changes, const format_options& options, output& out);

} // namespace opsift
