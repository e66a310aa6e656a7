// fmt::format and fmt::print. Until version 11 they were in a header that compiles much faster than format.h.
#pragma once

#include <fmt/core.h> // IWYU pragma: export

#if FMT_VERSION >= 110000
#include <fmt/format.h> // IWYU pragma: export
#endif
