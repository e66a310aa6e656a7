// A profile can name any file, so what an archive takes is judged by its content.
#pragma once

#include <string>

namespace opsift {

enum class packed_kind { elf, kernel_symbols, kernel_modules, jit_names };

bool is_of_kind(const std::string& path, packed_kind kind);

} // namespace opsift
