// Cuts a run into windows of time, which then are an axis of its slices like the thread or the CPU.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/parallel.h"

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

// Puts each cell's window in the place of its own time, so that profile::spans become those of
// profile::windows, and adds up the cells that then agree. The profile must be of one input. Slices stay as
// they are, a divided wait stays one sample, and what has no time is kept. Without any times there are no
// windows.
void round_times_to_windows(profile& samples, const time_window& within, workers pool);

} // namespace opsift
