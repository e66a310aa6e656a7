// Finds the files in which JIT compilers name their code, and passes over those of other processes.
#pragma once

#include "libpp/read/recording/process/processes.h"

#include <optional>
#include <string>

namespace opsift::perf {

// /tmp/perf-PID.map.
std::string map_name(i32 pid);

// That file, or what a process in a container knows as that. Warns of one that is not the process's.
std::optional<side_file> find_perf_map(i32 pid, const processes& history, const site_table& sites,
                                       const read_request& request);

// The file of a mapping of jit-PID.dump. Says why if there is none.
std::optional<side_file> find_jitdump(site_id mapped, const site_table& sites, const read_request& request);

} // namespace opsift::perf
