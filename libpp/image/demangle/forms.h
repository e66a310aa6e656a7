// The steps of demangle(). Each takes time in proportion to the name, and recurses only on short ones.
#pragma once

#include "libutil++/function_name.h"

#include <string>
#include <string_view>

namespace opsift {

// These append nothing, and return false, if `name` is not of their kind.
bool append_demangled(std::string_view name, std::string& printed);      // C++ and Rust
bool append_half_demangled(std::string_view name, std::string& printed); // Rust
bool append_jvm_method(std::string_view name, std::string& printed);

// The commonest C++ names, faster than the library and spelt as it does. A NUL must follow `name`.
bool append_common_name(std::string_view name, std::string& printed);

// --demangle=smart: rewrites the demangled name that `printed` holds from `start` on.
void simplify_standard_types(std::string& printed, size_t start);

} // namespace opsift
