#include "libutil++/files/file_status.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>

namespace opsift {
namespace {

// Every new file system hands out the numbers below this, so they say nothing without their device.
constexpr u64 least_rare_inode = 4096;

i64 nanoseconds_of(const statx_timestamp& time) {
    constexpr i64 most_seconds = 4'600'000'000; // so that differences fit too
    return std::clamp<i64>(time.tv_sec, -most_seconds, most_seconds) * 1'000'000'000 + time.tv_nsec;
}

std::optional<file_status> look_at(const std::string& path) {
    struct statx found{};
    if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BASIC_STATS | STATX_BTIME, &found) != 0 ||
        !S_ISREG(found.stx_mode))
        return std::nullopt;
    return file_status{{makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino},
                       {(found.stx_mask & STATX_BTIME) != 0 ? nanoseconds_of(found.stx_btime) : 0,
                        nanoseconds_of(found.stx_mtime), nanoseconds_of(found.stx_ctime)},
                       found.stx_nlink};
}

bool has_plain_inodes(const descriptor& file) {
    struct statfs system{};
    if (::fstatfs(file.get(), &system) != 0)
        return false;
    const auto type = static_cast<u32>(system.f_type);
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == F2FS_SUPER_MAGIC ||
           type == TMPFS_MAGIC;
}

bool generations_agree(const file_identity& left, const file_identity& right) {
    return left.generation == 0 || right.generation == 0 || left.generation == right.generation;
}

} // namespace

std::optional<file_times> times_of(const std::string& path) {
    const std::optional<file_status> status = look_at(path);
    return status ? std::optional(status->times) : std::nullopt;
}

std::optional<file_status> status_of(const std::string& path) {
    std::optional<file_status> status = look_at(path);
    if (!status)
        return status;
    status->is_packaged = path.starts_with("/usr/") && !path.starts_with("/usr/local/") &&
                          status->times.modified % 1'000'000'000 == 0;
    const descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file) {
        fail_if_exhausted(errno, path);
        return status;
    }
    status->has_plain_inode = has_plain_inodes(file);
    // The request is declared with a long, and file systems answer it with 32 bits.
    if (u32 generation[2] = {};
        status->has_plain_inode && ::ioctl(file.get(), FS_IOC_GETVERSION, generation) == 0)
        status->identity.generation = generation[0];
    return status;
}

u64 telling_device(const file_identity& file) {
    return major(file.device) == 0 && file.inode >= least_rare_inode ? 0 : file.device;
}

bool is_same_file(const file_identity& left, const file_identity& right) {
    return left.inode == right.inode && telling_device(left) == telling_device(right) &&
           generations_agree(left, right);
}

bool is_same_file(const file_identity& mapped, const file_status& found) {
    const file_identity& own = found.identity;
    if (!mapped.is_known() || !generations_agree(mapped, own))
        return false;
    if (mapped.device == own.device)
        return mapped.inode == own.inode;
    // An overlay may put the number of the layer in the high bits.
    const auto inode = static_cast<u32>(own.inode);
    return static_cast<u32>(mapped.inode) == inode && (inode >= least_rare_inode || !found.has_plain_inode ||
                                                       (own.generation != 0 && mapped.generation != 0));
}

} // namespace opsift
