// --threads: how each thread spent its life. Finished data, like a report.
#pragma once

#include "libpp/model/profile.h"

namespace opsift {

// One thread, or with --merge several: their times add up, and the ids that they differ in are `all`.
struct thread_row {
    thread_times times;
    input_id input{};
    u64 threads = 1;
    bool has_states = false; // else it has only its running time, as its CPU samples give it
};

struct thread_list {
    std::vector<std::string> inputs;
    std::vector<thread_row> rows; // the longest running first
    thread_row below_threshold{.threads = 0};
    u64 duration_ns = 0;
    double mean_running = 0; // the number of threads; 0 if the duration is not known
};

struct thread_query {
    enum class rows : u8 { threads, processes, names, one };

    rows by = rows::threads;
    double threshold = 0; // in percent of all running time
    time_window within;
};

// The profile must keep its inputs, processes and threads. Throws if an input has neither switches nor CPU
// time.
thread_list list_threads(const profile& samples, const thread_query& asked);

} // namespace opsift
