// dwz moves what several debug files have in common into one more, and leaves a link to it in each:
// .gnu_debugaltlink with that file's build id, or DWARF 5's .debug_sup with a checksum that both carry.
#pragma once

#include "libpp/image/elf/elf_file.h"

namespace opsift {

struct shared_link {
    std::string path;
    std::string id; // in hex
};

// Nothing if the file shares no debug information. Throws if the link is damaged.
std::optional<shared_link> find_shared_link(const elf_file& file);

bool is_target_of(const shared_link& link, const elf_file& file);

} // namespace opsift
