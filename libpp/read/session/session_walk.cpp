#include "libpp/read/session/session_walk.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>

namespace opsift {
namespace {

// Links that branch and join again multiply the folders to visit without ever looping.
constexpr size_t most_folders = 2'000'000;

// With fewer in a level, waking a thread takes longer than it saves.
constexpr size_t folders_worth_threads = 32;

using folder_identity = std::pair<dev_t, ino_t>;

struct visit {
    listed_folder found;
    std::vector<folder_identity> chain; // of the folders above it, and once it is listed of itself
    std::vector<std::string> subfolders;
};

unsigned char type_behind_links(DIR* folder, const dirent& entry) {
    if (entry.d_type != DT_LNK && entry.d_type != DT_UNKNOWN)
        return entry.d_type;
    struct stat status{};
    return ::fstatat(::dirfd(folder), entry.d_name, &status, 0) == 0 ? IFTODT(status.st_mode)
                                                                     : unsigned{DT_UNKNOWN};
}

// readdir says what each entry is, which saves the stat a file that a directory iterator makes.
void list(const std::string& session, visit& at, diagnostics& messages) {
    const std::string path = session + "/" + at.found.path;
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
    struct stat status{};
    if (!folder || ::fstat(::dirfd(folder.get()), &status) != 0)
        fail_errno(path);
    const folder_identity identity{status.st_dev, status.st_ino};
    if (std::ranges::find(at.chain, identity) != at.chain.end()) {
        messages.warn(fmt::format("warning: skipping {}, a link back to a folder above it", path));
        return;
    }
    at.chain.push_back(identity);

    while (true) {
        errno = 0;
        const dirent* entry = ::readdir(folder.get());
        if (entry == nullptr)
            break;
        const std::string_view name = entry->d_name;
        if (name == "." || name == "..")
            continue;
        const unsigned char type = type_behind_links(folder.get(), *entry);
        if (type == DT_DIR)
            at.subfolders.emplace_back(name);
        else
            (type == DT_REG ? at.found.files : at.found.others).emplace_back(name);
    }
    if (errno != 0)
        fail_errno(path);
    std::ranges::sort(at.found.files);
}

} // namespace

std::vector<listed_folder> walk_session(const std::string& session, workers pool, diagnostics& messages) {
    std::vector<visit> level;
    for (const char* top : {"{kern}", "{root}"}) {
        struct stat status{};
        if (::stat((session + "/" + top).c_str(), &status) == 0)
            level.push_back({.found = {.path = top}});
        else if (errno != ENOENT && errno != ENOTDIR)
            fail_errno(session + "/" + top);
    }

    std::vector<listed_folder> folders;
    for (size_t visited = 0; !level.empty();) {
        parallel_for(level.size() < folders_worth_threads ? workers{1} : pool, level.size(),
                     [&](size_t index) {
                         try {
                             list(session, level[index], messages);
                         } catch (const error& problem) {
                             level[index].found.problem = problem.what();
                         }
                     });
        std::vector<visit> next;
        for (visit& at : level) {
            for (const std::string& name : at.subfolders)
                next.push_back({.found = {.path = at.found.path + "/" + name}, .chain = at.chain});
            if (!at.found.files.empty() || !at.found.others.empty() || !at.found.problem.empty())
                folders.push_back(std::move(at.found));
            if (++visited + next.size() > most_folders)
                fail("{}: more than the limit of {} folders", session, most_folders);
        }
        level = std::move(next);
    }
    std::ranges::sort(folders, {}, &listed_folder::path);
    return folders;
}

} // namespace opsift
