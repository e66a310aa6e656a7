// Which file it is, whatever it is called.
#pragma once

#include "libutil++/ids.h"

#include <compare>

namespace opsift {

struct file_identity {
    u64 device = 0;
    u64 inode = 0;      // 0 if unknown
    u64 generation = 0; // tells apart the files that had one inode number in turn; 0 if unknown

    bool is_known() const { return inode != 0; }
    auto operator<=>(const file_identity&) const = default;
};

// Nanoseconds since 1970.
struct file_times {
    i64 created = 0; // 0 if the file system does not keep it
    i64 modified = 0;
    i64 changed = 0; // also by a new name, link, owner or mode; no program can set it
};

} // namespace opsift
