// The reports that are read in a terminal.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// OProfile's text reports, to the byte: the summary, symbols, details, the call graph and the diff.
void write_text(const report& built, const format_options& options, output& out);
void write_text_difference(const difference& changes, const format_options& options, output& out);

// The lines of format_options::header, if they are wanted.
void write_header(const format_options& options, text_buffer& text);

// Seven columns. Only a share of the total gets colour: one of a single function's cost is no alarm.
void write_share(text_buffer& text, double percent, const screen& display, bool is_of_total = true);

// The rows of --by, for write_text().
void write_grouped_text(const report& built, const format_options& options, output& out);

// --function: a screen for each.
void write_text_functions(const report& built, std::span<const function_view> views,
                          const format_options& options, output& out);

// --tree: the call tree of each class, from the roots down.
void write_tree(const report& shown, const format_options& options, output& out);

// From the sampled symbols up to their callers.
void write_callers_tree(const report& shown, const format_options& options, output& out);

// The text of --breakdown and --cover-set.
void write_breakdown(const report& built, const format_options& options, output& out);

// A line for each of report::covers.
void write_cover_sets(const report& built, const format_options& options, output& out);

} // namespace opsift
