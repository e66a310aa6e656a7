#include "libutil++/files/permissions.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"

#include <sys/stat.h>

namespace opsift {
namespace {

struct stat facts_of(const std::string& path) {
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0)
        fail_errno(path);
    return facts;
}

// What the members of `group`, and the others, can all be sure to have.
unsigned rights_for(gid_t group, const struct stat& facts) {
    const unsigned common = facts.st_mode >> 3 & facts.st_mode & S_IRWXO;
    return facts.st_gid == group ? facts.st_mode & (S_IRWXG | S_IRWXO) : common << 3 | common;
}

void allow_only(const std::string& path, unsigned allowed) {
    if (::chmod(path.c_str(), facts_of(path).st_mode & (allowed | S_IRWXU | S_ISGID)) != 0)
        fail_errno(path);
}

} // namespace

unsigned permissions_for_copy(const std::string& copy, const std::string& original) {
    const struct stat facts = facts_of(original);
    return (facts.st_mode & S_IRWXU) | rights_for(facts_of(copy).st_gid, facts);
}

void hide_like(const std::string& copy, const std::string& original) {
    const gid_t group = facts_of(copy).st_gid;
    unsigned allowed = S_IRWXG | S_IRWXO;
    const std::string own_path = real_path(copy).value_or(copy);
    // A path through /proc/PID/root has another meaning once its links are resolved.
    const std::string path =
        original.starts_with("/proc/") ? original : real_path(original).value_or(original);
    for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
        const std::string folder = path.substr(0, slash + 1);
        if (own_path.starts_with(folder))
            continue;
        const unsigned rights = rights_for(group, facts_of(folder));
        allowed &= ((rights & S_IXGRP) != 0 ? S_IRWXG : 0) | ((rights & S_IXOTH) != 0 ? S_IRWXO : 0);
    }
    allow_only(copy, allowed);
}

void limit_permissions(const std::string& copy, const std::string& original) {
    allow_only(copy, permissions_for_copy(copy, original));
    hide_like(copy, original);
}

} // namespace opsift
