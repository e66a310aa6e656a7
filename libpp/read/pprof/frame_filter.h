// A profile's drop_frames and keep_frames: the functions, such as malloc's, whose cost goes to their callers.
#pragma once

#include "libutil++/hash.h"
#include "libutil++/pattern.h"

#include <string>
#include <string_view>

namespace opsift::pprof {

class frame_filter {
public:
    // Both are in RE2's syntax; `keep` may be empty. Throws `damaged` if one cannot be used.
    frame_filter(std::string_view drop, std::string_view keep);

    // The name is demangled, and may have its parameters.
    bool drops(std::string_view function);

private:
    pattern drop_;
    pattern keep_;
    text_map<std::string, bool> known_;
};

} // namespace opsift::pprof
