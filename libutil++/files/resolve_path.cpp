#include "libutil++/files/resolve_path.h"

#include "libutil++/files/file.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace opsift {
namespace {

constexpr int most_links = 40; // the kernel's limit

bool is_magic_link(const std::string& folder, std::string_view name) {
    struct statfs system{};
    return (name == "root" || name == "cwd") && ::statfs(folder.c_str(), &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

// Walks from `done`, of which the first `root_size` bytes are the root. Neither ends in a slash.
std::optional<std::string> walk(std::string done, size_t root_size, std::string rest, bool keeps_magic) {
    std::array<char, PATH_MAX> target{};
    int links = 0;
    for (size_t at = 0; at < rest.size();) {
        const size_t end = std::min(rest.find('/', at), rest.size());
        const std::string name = rest.substr(at, end - at);
        at = end + 1;
        if (name.empty() || name == ".")
            continue;
        if (name == "..") {
            done.resize(done.size() > root_size ? done.rfind('/') : root_size);
            continue;
        }
        const size_t folder_size = done.size();
        done.append("/").append(name);
        const ssize_t size = ::readlink(done.c_str(), target.data(), target.size());
        if (size < 0 && errno == EINVAL)
            continue;
        if (size <= 0 || ++links > most_links)
            return std::nullopt;
        if (keeps_magic && is_magic_link(done.substr(0, folder_size), name)) {
            root_size = name == "root" ? done.size() : root_size;
            continue;
        }
        done.resize(target[0] == '/' ? root_size : folder_size);
        rest.replace(0, end, target.data(), static_cast<size_t>(size));
        at = 0;
    }
    return done.empty() ? "/" : done;
}

std::string without_last_slash(std::string_view folder) {
    return std::string(folder == "/" ? "" : folder);
}

} // namespace

std::optional<std::string> resolve_path(std::string_view path) {
    const std::optional<std::string> start = path.starts_with('/') ? "/" : real_path(".");
    if (path.empty() || !start)
        return std::nullopt;
    return walk(without_last_slash(*start), 0, std::string(path), true);
}

std::optional<std::string> resolve_inside(std::string_view root, std::string_view path) {
    const std::string start = without_last_slash(root);
    return walk(start, start.size(), std::string(path), false);
}

} // namespace opsift
