// What an event's name alone says about it.
#pragma once

#include "libutil++/ids.h"

#include <string>
#include <string_view>

namespace opsift {

// "MISSES (unit mask 2)"
std::string with_unit_mask(std::string_view event, u32 mask);

// Without the rate that a name may carry: perf's "cpu-clock/period=1000/u" is "cpu-clock:u", and
// "MISSES:1000:2", as our pprof files tell unit masks apart, is "MISSES (unit mask 2)".
std::string rateless_event_name(std::string_view name);

// Whether the event advances only while a thread runs: a clock of the CPU, or its cycles.
bool counts_cpu_time(std::string_view name);

// Whether it counts what a program does, such as instructions, and so is the same on a slow or a busy
// machine.
bool counts_work(std::string_view name);

} // namespace opsift
