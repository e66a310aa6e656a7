// What an image's name alone says about it.
#pragma once

#include "libutil++/strings.h"

#include <string_view>

namespace opsift {

// Whether a base name is one that JITs and their agents give to generated code.
inline bool is_jit_file(std::string_view file) {
    const bool is_map = file.starts_with("perf-") && file.ends_with(".map") &&
                        parse_number(file.substr(5, file.size() - 9)).has_value();
    return is_map || (file.starts_with("jitted-") && file.ends_with(".so")) || file.ends_with(".jo") ||
           file == "[jit]";
}

} // namespace opsift
