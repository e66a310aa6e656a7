// Names without the parts that change from one build or run to the next, so that a comparison can pair them.
#pragma once

#include "libutil++/ids.h"

#include <string>
#include <string_view>

namespace opsift {

// Without the suffixes that compilers give to copies and parts of a function, and without Rust's hashes.
// The name may be mangled or not.
std::string stable_symbol_name(std::string_view name);

// The base name, without the process ids and addresses in the names of JIT files and anonymous memory.
std::string_view stable_image_name(std::string_view path);

// "MISSES (unit mask 2)"
std::string with_unit_mask(std::string_view event, u32 mask);

// Without the rate that a name may carry: perf's "cpu-clock/period=1000/u" is "cpu-clock:u", and
// "MISSES:1000:2", as our pprof files tell unit masks apart, is "MISSES (unit mask 2)".
std::string stable_event_name(std::string_view name);

} // namespace opsift
