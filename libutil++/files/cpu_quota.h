// How much CPU time a container allows. More threads than that only get the process stopped for a while.
#pragma once

#include "libutil++/parallel.h"

#include <optional>
#include <string>

namespace opsift {

// The least quota of the process's control groups and those above them, rounded up to whole CPUs.
// `root` is put before the paths of /proc and /sys.
std::optional<unsigned> cpu_quota(const std::string& root = {});

// As many as the CPUs that this process may run on, and that its quota allows.
workers usable_workers();

} // namespace opsift
