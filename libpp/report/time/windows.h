// Cuts a run into windows of time, which then are an axis of its slices like the thread or the CPU.
#pragma once

#include "libpp/model/profile.h"

namespace opsift {

struct window_plan {
    u64 length = 0; // 0 for a round one that gives about `usual_count` windows
    time_window within;
    size_t usual_count = 20;
};

// The profile must keep times, threads and inputs; only the axes that are `kept` stay. The windows of several
// inputs count from each one's first sample. A wait is divided among the windows that it reaches into, and
// what has no time is dropped. Throws if the windows are too many.
void cut_into_windows(profile& samples, const window_plan& plan, axes kept);

} // namespace opsift
