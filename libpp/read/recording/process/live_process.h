// What /proc says of a process that is running now. Its pid may have been another's when a recording was
// made, and it may end at any moment: then these give nothing.
#pragma once

#include "libutil++/files/file_identity.h"

#include <optional>
#include <string>
#include <utility>

namespace opsift::perf {

// "/proc/PID/root"
std::string root_of(i32 pid);

// Equal for processes that see the same files. Nothing if it sees what we do, or is not ours to look at.
std::optional<std::pair<file_identity, file_identity>> foreign_view_of(i32 pid);

// What it gets from getpid().
std::optional<i32> inner_pid_of(i32 pid);

// In nanoseconds since 1970.
std::optional<i64> start_time_of(i32 pid);

// Whether it maps that file, and the file has not been deleted. The kernel reports inodes here as it does to
// perf, even on an overlay.
bool maps_file(i32 pid, const file_identity& file);

// Whether it maps a file of the same base name as `path` at that address.
bool maps_at(i32 pid, u64 address, const std::string& path);

} // namespace opsift::perf
