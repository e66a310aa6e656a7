// --format=json. doc/report.schema.json describes it.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_json(const report& built, const format_options& options, output& out);
void write_json_difference(const difference& changes, const format_options& options, output& out);

} // namespace opsift
