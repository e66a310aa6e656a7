// RFC 4180, with a line for each class of each row or address.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_csv(const report& built, const format_options& options, output& out);
void write_csv_difference(const difference& changes, const format_options& options, output& out);

} // namespace opsift
