#include "libutil++/files/file_set.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace opsift {

bool file_set::contains(const std::string& path) {
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    while (!waiting_.empty()) {
        const std::string next = std::move(waiting_.back());
        waiting_.pop_back();
        look_at(next);
    }
    const std::string own_name(base_name(real_path(path).value_or(path)));
    std::erase_if(folders_by_file_name_, [&](const auto& entry) {
        if (facts.st_nlink == 1 && entry.first != own_name)
            return false;
        for (const size_t folder : entry.second)
            look_at(folders_[folder] + "/" + entry.first);
        return true;
    });
    return known_.contains({facts.st_dev, facts.st_ino});
}

void file_set::look_at(const std::string& path) {
    struct stat facts{};
    if ((path == "-" ? ::fstat(STDIN_FILENO, &facts) : ::stat(path.c_str(), &facts)) != 0 ||
        !known_.emplace(facts.st_dev, facts.st_ino).second || !S_ISDIR(facts.st_mode))
        return;
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
    if (!folder)
        fail_if_exhausted(errno, path);
    folders_.push_back(path);
    while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
        const std::string name = entry->d_name;
        if (entry->d_type == DT_REG)
            folders_by_file_name_[name].push_back(folders_.size() - 1);
        else if (name != "." && name != "..")
            waiting_.push_back(fmt::format("{}/{}", path, name));
    }
}

} // namespace opsift
