// A profile's drop_frames and keep_frames: the functions, such as malloc's, whose cost goes to their callers.
#pragma once

#include "libutil++/hash.h"

#include <regex.h>

#include <string>
#include <string_view>

namespace opsift::pprof {

class frame_filter {
public:
    // Both are in RE2's syntax; `keep` may be empty. Throws `damaged` if one cannot be used.
    frame_filter(std::string_view drop, std::string_view keep)
        : drop_("drop_frames", drop), keep_("keep_frames", keep) {}

    // The name is demangled, and may have its parameters.
    bool drops(std::string_view function);

private:
    class pattern {
    public:
        pattern(std::string_view field, std::string_view text);
        pattern(const pattern&) = delete;
        pattern& operator=(const pattern&) = delete;
        ~pattern() { ::regfree(&compiled_); }

        bool is_all_of(const std::string& name) const;

    private:
        regex_t compiled_{};
    };

    pattern drop_;
    pattern keep_;
    text_map<std::string, bool> known_;
};

} // namespace opsift::pprof
