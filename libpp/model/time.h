// What a profile says about time, if a report asks: when its samples were, how its threads spent their lives,
// and the events that are worked out from those.
#pragma once

#include "libutil++/ids.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

enum class span_id : u32 {};

// When a cell's cost arose, evenly from start to end; for a sample the two are equal. They are
// nanoseconds by the input's clock.
struct time_span {
    u64 from = 0;
    u64 to = 0;
};

// Nanoseconds from the input's first sample. `from` is included, `to` is not.
struct time_window {
    u64 from = 0;
    u64 to = ~u64{0};
};

// One of those that a run has been cut into.
struct timeline_window {
    time_window span;
    std::optional<double> busy_cpus;
};

// In nanoseconds, which add up to its life within the time window.
struct thread_times {
    i32 tgid = 0;
    i32 tid = 0;
    std::string name; // the last that it had
    u64 running = 0;
    u64 runnable = 0;
    u64 blocked = 0;
    u64 unknown = 0; // records were lost
    u64 waits = 0;
    std::vector<time_span> spells_running; // if the request keeps times
};

enum class time_event : u8 { off_cpu, wall, latency, critical_path };

inline constexpr std::array<std::string_view, 4> time_event_names{"off-cpu", "wall", "latency",
                                                                  "critical-path"};

constexpr std::string_view name_of(time_event which) {
    return time_event_names.at(static_cast<size_t>(which));
}

constexpr std::optional<time_event> time_event_named(std::string_view name) {
    for (size_t index = 0; index < time_event_names.size(); ++index)
        if (time_event_names.at(index) == name)
            return static_cast<time_event>(index);
    return std::nullopt;
}

// The innermost frame of time that was not sampled is the thread's state, in this image.
inline constexpr std::string_view wait_image = "[wait]";
inline constexpr std::string_view running_state = "(running)";
inline constexpr std::string_view runnable_state = "(runnable)";
inline constexpr std::string_view unknown_state = "(unknown)";

// What a recording holds. Each level has what those before it have.
enum class wait_level : u8 { none, switches, stacks, wakers };

// The command that records it.
constexpr std::string_view recipe_for(wait_level level) {
    return level == wait_level::wakers
               ? "perf record -e cpu-clock/freq=999/ -e sched:sched_switch -e sched:sched_waking -g "
                 "--switch-events"
           : level == wait_level::stacks
               ? "perf record -e cpu-clock/freq=999/ -e context-switches/period=1/ -g --switch-events"
               : "perf record -e cpu-clock:u -g --user-callchains --switch-events";
}

} // namespace opsift
