// The one place that knows how perf, OProfile and AMD's tools spell images and events. It serves all readers,
// since a name of any format may come back as pprof or as folded stacks, which keep nothing else.
#pragma once

#include "libpp/model/profile.h"

namespace opsift {

inline constexpr std::string_view perf_kernel_name = "[kernel.kallsyms]";
inline constexpr std::string_view off_cpu_event = "offcpu-time";

// "libm.so" and "libm.so.6" both have the extension ".so".
bool has_extension(std::string_view file, std::string_view extension);

// With the facts that follow from the name. Every image and event of a profile has been through these.
image with_facts(image entry);
event with_facts(event entry);

// Without the rate that a name may carry: perf's "cpu-clock/period=1000/u" is "cpu-clock:u", and
// "MISSES:1000:2", as our pprof files tell unit masks apart, is "MISSES (unit mask 2)".
std::string event_family(std::string_view name);

} // namespace opsift
