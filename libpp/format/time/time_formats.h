// The outputs that have a time axis, or say how threads spent their time.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

void write_threads_text(const thread_list& list, const format_options& options, output& out);
void write_threads_csv(const thread_list& list, const format_options& options, output& out);
void write_threads_json(const thread_list& list, const format_options& options, output& out);

// A report whose rows are grouped by window.
void write_timeline(const report& built, const format_options& options, output& out);

// The report's stacks must have their places and times, and its classes their threads.
void write_firefox(const report& built, const format_options& options, output& out);

} // namespace opsift
