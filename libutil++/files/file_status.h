// What the file system says of a file, to hold against what a recording says of it.
#pragma once

#include "libutil++/files/file_identity.h"

#include <optional>
#include <string>

namespace opsift {

struct file_status {
    file_identity identity;
    file_times times;
    u64 links = 0;
    // The kernel reports a mapping of the file with this inode number, and will after a new mount. Not so on
    // overlays, btrfs, FUSE, FAT and network file systems.
    bool has_plain_inode = false;
    // It lies where the system's packages do, and its time is in whole seconds as theirs are.
    bool is_packaged = false;
};

// Both follow links, and give nothing unless it is a regular file. The second has to open it.
std::optional<file_times> times_of(const std::string& path);
std::optional<file_status> status_of(const std::string& path);

// Whether the kernel meant one file by the two. Each mount of an overlay has a device of its own.
bool is_same_file(const file_identity& left, const file_identity& right);
// The part of the device that counts for that.
u64 telling_device(const file_identity& file);

// Whether `found` is the file of a mapping, whose device may have had another number.
bool is_same_file(const file_identity& mapped, const file_status& found);

} // namespace opsift
