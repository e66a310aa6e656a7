// A report as one flat table.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// RFC 4180, with a line for each class of each row or address.
void write_csv(const report& built, const format_options& options, output& out);
void write_csv_difference(const difference& changes, const format_options& options, output& out);
void write_csv_functions(const report& built, std::span<const function_view> views,
                         const format_options& options, output& out);

// --format=json. doc/report.schema.json describes it.
void write_json(const report& built, const format_options& options, output& out);
void write_json_difference(const difference& changes, const format_options& options, output& out);
void write_json_functions(const report& built, std::span<const function_view> views,
                          const format_options& options, output& out);

} // namespace opsift
