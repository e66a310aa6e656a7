// fmt::format and fmt::print. Until version 11 they were in a header that compiles much faster than format.h.
#pragma once

#include <fmt/core.h> // IWYU pragma: export

#if FMT_VERSION >= 110000
#include <fmt/format.h> // IWYU pragma: export
#endif

namespace opsift {

// Version 9 can only convert a format string, and version 12 warns of that.
template <class Format>
fmt::string_view text_of_format(const Format& format) {
#if FMT_VERSION >= 100000
    return format.get();
#else
    return format;
#endif
}

} // namespace opsift
