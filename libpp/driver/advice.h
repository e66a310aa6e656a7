// What a report says besides its figures: the warnings that travel with it, and how far to trust it.
#pragma once

#include "libpp/report/report.h"
#include "libutil++/diagnostics.h"

#include <string>
#include <utility>
#include <vector>

namespace opsift {

struct function_view;
struct request;

// For formats that travel without standard error. Sorted, since threads give them in any order.
std::vector<std::string> warnings_to_show(const diagnostics& messages);

struct analysis;

// Says in one note what the overview would doubt, and what would help. `is_time_offered` says that the events
// of time were added unasked.
void note_doubts(const analysis& result, diagnostics& messages, bool is_time_offered = false);

// The same for a page: each finding, and its remedies, one a line.
std::vector<std::pair<std::string, std::string>> doubts_to_show(const analysis& result);

// For --by=line and --by=file: warns if no line is known, and with `shows_notes` says how to get past the
// lines of the system's headers and libraries if they are at the top.
void advise_on_lines(const report& built, bool shows_notes, diagnostics& messages);

// For output that has only whole numbers and no place for a unit.
void warn_of_fractions(const profile& samples, diagnostics& messages);

// Throws, with the nearest names, if --function matches nothing. Says why there are no callers.
void advise_on_functions(const request& given, const report& built, std::span<const function_view> views,
                         diagnostics& messages);

// A thread's track has room for one event, besides its waits.
void tell_of_events_left_out(const report& built, diagnostics& messages);

} // namespace opsift
