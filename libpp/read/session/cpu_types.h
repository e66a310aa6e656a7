// The CPU types that sample files name by number.
#pragma once

#include "libutil++/ids.h"

#include <string_view>

namespace opsift {

struct cpu_type {
    std::string_view model; // the folder of its event tables
    std::string_view name;
};

inline constexpr std::string_view timer_cpu_model = "timer";

// OProfile 1.0, which brought sample file version 0x13, renumbered the types.
cpu_type find_cpu_type(u32 number, u32 file_version);

} // namespace opsift
