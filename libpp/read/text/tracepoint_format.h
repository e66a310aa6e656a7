// The layout of a tracepoint's raw data, as tracefs describes it. It differs among kernels.
#pragma once

#include "libutil++/ids.h"

#include <map>
#include <string>
#include <string_view>

namespace opsift {

struct tracepoint_field {
    size_t offset = 0;
    size_t size = 0;           // 0 if there is no such field
    bool is_reference = false; // it holds the offset and the size of its content
};

// By their names, from lines like "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;".
std::map<std::string, tracepoint_field> tracepoint_fields(std::string_view format);

} // namespace opsift
