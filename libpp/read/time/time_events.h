// Works out from a history what a request asks about time: the events off-cpu, wall, latency and
// critical-path, the times of threads, and cells that say when they were. The events are slices like any
// other, so nothing after the reader has to know how they were made.
#pragma once

#include "libpp/model/profile_builder.h"
#include "libpp/read/common/request.h"
#include "libpp/read/time/history.h"

namespace opsift {

// The profile must have its input, and the events, images and frames that the history refers to. Throws, with
// the command that would record it, if the history lacks what the request demands.
void add_time_events(history recorded, const read_request& request, profile_builder& builder);

} // namespace opsift
