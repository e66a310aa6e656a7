// The symbols, lines and code of an ELF file.
#pragma once

#include "libpp/image/find/binaries.h"
#include "libpp/image/symbols/elf_symbols.h"

namespace opsift {

// Offsets count from the address `origin`, or without one from the start of the file.
// `found` has an ELF file. The source must not outlive `files`.
std::unique_ptr<symbol_source> make_elf_source(const binaries& files, const binary& found, symbol_set kind,
                                               std::optional<u64> origin, diagnostics& messages);

} // namespace opsift
