// In a kernel module, which is not linked, debug sections refer to code and to each other by relocations.
#pragma once

#include "libpp/image/elf/elf_file.h"

namespace opsift {

// Applies to `contents` those of `section`. Code outside .text is put far from it, where no sample is.
// Throws for a machine whose relocations we do not know.
void relocate(const elf_file& file, const elf_section& section, std::span<char> contents);

} // namespace opsift
