// Paths as short as they can be and still differ.
#pragma once

#include <map>
#include <set>
#include <string_view>

namespace opsift {

// The last `components` of a path, or all of it.
std::string_view path_ending(std::string_view path, size_t components);

// For each base name, how many components tell apart the paths that have it: "net/mod.rs" and "io/mod.rs"
// need two. It raises the numbers that `needed` has already.
void count_components(const std::set<std::string_view>& paths, std::map<std::string_view, size_t>& needed);

} // namespace opsift
