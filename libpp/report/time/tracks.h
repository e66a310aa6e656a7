// The samples and the waits of each thread, in the order of time.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

struct track {
    input_id input{};
    i32 tgid = all;
    i32 tid = all;
    std::string name;
    std::string process_name;
    u64 first_time = 0;                       // by the input's clock, like the others
    std::vector<const stack_sample*> samples; // of the leading event
    std::vector<const stack_sample*> waits;   // of off-cpu
};

struct track_list {
    measure_id leading{};
    u64 interval_ns = 0; // between a busy thread's samples, or a millisecond if nothing tells
    std::vector<track> of_threads;
};

// The report's stacks must have their times, and its classes their threads. It borrows the stacks.
track_list list_tracks(const report& built, workers pool);

} // namespace opsift
