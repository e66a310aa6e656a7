// Whose code a sample was in: the program's, a library's, the kernel's, or code generated at run time.
#pragma once

#include "libpp/model/image.h"

#include <array>
#include <string_view>

namespace opsift {

enum class code_kind : u8 { application, libraries, kernel, jit, other };

// As reports print them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 5> code_kind_names = {"application", "libraries", "kernel",
                                                                    "JIT", "other"};

// `raw_name` is that of the symbol, or no_symbols: anonymous memory is JIT code only where a map names it.
code_kind kind_of(const image& place, std::string_view raw_name);

} // namespace opsift
