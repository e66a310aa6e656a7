// The descriptions of tracepoints that perf copies from tracefs: a feature of a file, a record of a pipe.
#pragma once

#include "libutil++/ids.h"

#include <map>
#include <string>
#include <string_view>

namespace opsift::perf {

// "sched:sched_switch" by the config of its attribute. Of damaged data, the names before the damage.
std::map<u64, std::string> tracepoint_names(std::string_view tracing_data);

// The descriptions of their fields, which borrow the data.
std::map<u64, std::string_view> tracepoint_formats(std::string_view tracing_data);

// The same data without the kernel's symbols and strings, and without the names of all the machine's tasks.
// Empty if it is damaged.
std::string only_tracepoint_formats(std::string_view tracing_data);

} // namespace opsift::perf
