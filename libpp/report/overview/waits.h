// Whether a run spent much of its time waiting, and on what.
#pragma once

#include "libpp/report/overview/symbol_roles.h"

namespace opsift {

// With fewer busy, nothing ran for most of the time.
inline constexpr double few_cpus = 0.5;

struct wait_cause {
    symbol_id state{};
    symbol_id function = no<symbol_id>; // the innermost that is the user's, or else that is not the kernel's
    cost value;
};

struct waiting {
    time_event of{}; // wall or critical_path
    u64 total_ns = 0;
    u64 waits_ns = 0;
    bool is_most = false;           // of the run, which idle threads beside busy ones are not
    std::vector<wait_cause> causes; // the heaviest first
};

// By the critical path where wakers are recorded, and else by all threads. Nothing if waits held up little,
// or the report has neither event.
std::optional<waiting> find_waiting(const report& built, const symbol_roles& roles, u64 duration_ns);

// The least of its inputs. Nothing unless perf recorded them all.
std::optional<wait_level> level_recorded(const profile& samples);

} // namespace opsift
