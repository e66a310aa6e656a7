// Names without the parts that change from one build or run to the next, so that a comparison can pair them.
#pragma once

#include <string>
#include <string_view>

namespace opsift {

// Without the suffixes that compilers give to copies and parts of a function, Rust's hashes, the JVM's serial
// numbers and a script function's line. The name may be mangled or not.
std::string stable_symbol_name(std::string_view name);

} // namespace opsift
