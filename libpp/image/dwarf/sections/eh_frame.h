// The bounds of functions as the unwind tables give them, which stripping leaves in place.
#pragma once

#include "libpp/image/elf/elf_file.h"
#include "libpp/model/address_range.h"

namespace opsift {

// In the order of .eh_frame, up to the first damaged entry.
std::vector<address_range> find_function_bounds(const elf_file& file);

// Only where they start, in rising order. Much faster, if the linker has left an index.
std::vector<u64> find_function_starts(const elf_file& file);

} // namespace opsift
