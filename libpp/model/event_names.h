// Users name an event without what perf adds to it: cpu-clock for cpu-clock:pppH or cpu-clock/freq=999/.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace opsift {

// Whether `word` is `name` without its modifiers, its terms or its PMU.
bool abbreviates_event(std::string_view word, std::string_view name);

// The first of `names` that is `word`, or else the one that it abbreviates. Throws, listing them, if it
// abbreviates several different ones.
std::optional<size_t> find_event(std::string_view word, std::span<const std::string> names);

} // namespace opsift
