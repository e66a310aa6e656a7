// Follows links as a process with another root would.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opsift {

// As real_path, but /proc/PID/root and /proc/PID/cwd stay as they are: they read as a path of ours, and lead
// into that process's mounts. What follows /proc/PID/root is resolved inside it.
std::optional<std::string> resolve_path(std::string_view path);

// `root`, which resolve_path gave, and then `path` as if that were the root: no link and no ".." leads out.
// Nothing if it does not exist.
std::optional<std::string> resolve_inside(std::string_view root, std::string_view path);

} // namespace opsift
