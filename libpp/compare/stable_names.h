// Names without the parts that change from one build or run to the next, so that a comparison can pair them.
#pragma once

#include <string>
#include <string_view>

namespace opsift {

// Without the suffixes that compilers give to copies and parts of a function, Rust's hashes, the JVM's serial
// numbers and a script function's line. The name may be mangled or not.
std::string stable_symbol_name(std::string_view name);

// The base name, without the process ids and addresses in the names of JIT files and anonymous memory.
std::string_view stable_image_name(std::string_view path);

} // namespace opsift
