// Gives readers the segments and the call frame information of a binary.
#pragma once

#include "libpp/image/find/binaries.h"

namespace opsift {

// `found` has an ELF file. Both arguments must outlive the result.
std::unique_ptr<program> make_elf_program(const binaries& files, const binary& found);

} // namespace opsift
