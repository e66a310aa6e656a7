// Names without the parts that change from one build or run to the next, so that a comparison can pair them.
#pragma once

#include <string>
#include <string_view>

namespace opsift {

// Without the suffixes that compilers give to copies and parts of a function, and without Rust's hashes.
// The name may be mangled or not.
std::string stable_symbol_name(std::string_view name);

// The base name, without the process ids and addresses in the names of JIT files and anonymous memory.
std::string_view stable_image_name(std::string_view path);

// Without the rate that perf lets an event carry: "cpu-clock/period=1000/u" is "cpu-clock:u".
std::string stable_event_name(std::string_view name);

} // namespace opsift
