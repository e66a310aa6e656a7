// The descriptions of tracepoints that perf copies from tracefs: a feature of a file, a record of a pipe.
#pragma once

#include "libutil++/ids.h"

#include <map>
#include <string>
#include <string_view>

namespace opsift::perf {

// By the config of their attributes. Of damaged data, those before the damage.
struct tracepoints {
    std::map<u64, std::string> names;        // "sched:sched_switch"
    std::map<u64, std::string_view> formats; // the descriptions of their fields, which borrow the data
    size_t size = 0;                         // of the data before the kernel's symbols; 0 if that is damaged
};

tracepoints read_tracepoints(std::string_view tracing_data);

} // namespace opsift::perf
