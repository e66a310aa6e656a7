// The stubs through which a program calls shared libraries. They have no symbols, but the relocation of
// the GOT slot that a stub jumps through says whose it is.
#pragma once

#include "libpp/image/elf/elf_file.h"

namespace opsift {

struct plt_entry {
    u64 address = 0;
    u64 size = 0;
    std::string name; // with "@plt"
};

std::vector<plt_entry> find_plt_entries(const elf_file& file);

} // namespace opsift
