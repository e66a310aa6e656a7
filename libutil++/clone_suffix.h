// What compilers append to the symbol of a function's part or copy: ".cold", ".isra.0", ".llvm.123".
#pragma once

#include <string_view>

namespace opsift {

// Clang's mark of a static function, which is the same in each build.
inline constexpr std::string_view unique_suffix = ".__uniq";

// It stops at a suffix of the kind `kept`.
std::string_view without_suffixes(std::string_view symbol, std::string_view kept = {});

// Whether it is of code that was split off a function, so that getting there is no call of that.
bool is_part_of_function(std::string_view symbol);

} // namespace opsift
