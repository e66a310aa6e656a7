// A recording of threads that run, wait, wake one another, fork and exit by chance, with what they truly did.
#pragma once

#include "testsuite/support/perf_builder.h"

namespace opsift::testing {

enum class history_damage : u8 {
    none,
    switches,   // they and the wakings are lost, doubled, late or by the wrong thread
    everything, // forks and exits too, and the clock is coarse
};

struct history_plan {
    u32 seed = 1;
    size_t steps = 200; // of about a millisecond
    history_damage damage = history_damage::none;
    std::vector<perf_event> events = events_of_level(3);
    std::endian order = std::endian::little;
};

// In nanoseconds, of all threads that had one id. Without sched_waking, a wait is blocked to its end.
struct true_times {
    u64 running = 0;
    u64 runnable = 0;
    u64 blocked = 0;
};

struct random_history {
    perf_builder data;
    std::map<i32, true_times> threads; // by tid. 1 is the main thread, and lives from start to end
    u64 duration = 0;
};

// Threads 2 and 3 began before the recording, and ids are used again. The code is that of /app.
random_history compose_history(const history_plan& plan);

} // namespace opsift::testing
