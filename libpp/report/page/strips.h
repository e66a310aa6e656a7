// The rows of a page's timeline: what each busy thread, process or program did in each window.
#pragma once

#include "libpp/report/report.h"

#include <array>

namespace opsift {

enum class strip_state : u8 { running, runnable, blocked };

struct strip {
    std::string name; // empty for the strip of all other threads
    i32 id = all;     // of its thread or process, if it has just one
    size_t threads = 0;
    // By state and window: the mean number of its threads in that state.
    std::array<std::vector<double>, 3> loads = {};
};

struct strip_list {
    // What the recording tells. With `events` there is no clock: `running` is the leading event's weight, as
    // a share of the greatest.
    enum class knowledge : u8 { events, running, states };

    knowledge known = knowledge::events;
    std::vector<strip> strips;         // none if there is no timeline
    id_vector<class_id, u32> of_class; // ~0 for a class without a strip, such as the idle task's
};

// The times of the report's profile must be those of round_times_to_windows(), and its classes must keep
// threads and processes apart. Filters on stacks and symbols choose the threads, and do not change their
// states.
strip_list find_strips(const report& built);

} // namespace opsift
