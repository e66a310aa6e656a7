// What a user may have meant by a word that names nothing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// The few `names` that hold `word` with the fewest slips of the hand, whatever its case, the shortest first.
// None if all are too unlike it.
std::vector<std::string> nearest_names(std::string_view word, std::span<const std::string> names);

// The end of a message: "\nThe nearest names are:" and a line for each. Empty if there is none. `word` may be
// a regular expression, of which the longest plain stretch counts.
std::string suggest_names(std::string_view word, bool is_pattern, std::span<const std::string> names);

} // namespace opsift
