// Symbol names as they are printed.
#pragma once

#include "libpp/model/symbols.h"

#include <string>
#include <string_view>

namespace opsift {

// Appends `name` to `printed`, into which it must not point. A name that is not mangled, is damaged, or
// would swell beyond reason stays as it is, and so do a module before it and a version after it. `is_given`
// says that the input or a JIT map gave the name: JVM signatures then stay too. `is_jit` says that it is of
// generated code, which is never shortened. A compact name comes out as the normal one, since it depends on
// the other names of its report. Any thread may call it.
void demangle(std::string_view name, demangling mode, bool is_given, bool is_jit, std::string& printed);

} // namespace opsift
