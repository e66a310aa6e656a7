#include "libpp/write/folders.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/permissions.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace opsift {
namespace {

namespace fs = boost::filesystem;

class new_file {
public:
    new_file(const std::string& folder, std::string_view relative)
        : path_(fmt::format("{}/{}", folder, relative)) {
        for (const std::string_view part : split(relative, '/'))
            if (part == "..")
                throw error(outside_message(folder, relative));
        make_folders(path_.substr(0, path_.rfind('/')));
        fd_ = descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
        if (!fd_)
            fail_errno(path_);
    }

    void write(std::string_view bytes) const { write_all(fd_.get(), bytes, path_); }

    void take_attributes_of(const regular_file& source) const {
        const timespec times[] = {{0, UTIME_OMIT}, {static_cast<time_t>(source.mtime()), 0}};
        if (::fchmod(fd_.get(), permissions_for_copy(path_, source.path()) | S_IRUSR | S_IWUSR) != 0 ||
            ::futimens(fd_.get(), times) != 0)
            fail_errno(path_);
    }

    const std::string& path() const { return path_; }

    std::string close() {
        if (::close(fd_.release()) != 0)
            fail_errno(path_);
        return path_;
    }

private:
    std::string path_;
    descriptor fd_;
};

void move(const std::string& from, const std::string& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0)
        fail_errno(to);
}

// On the file system of the final folder, so that moving is renaming.
std::string make_hidden_folder(const std::string& final_path) {
    if (exists(final_path) && !is_directory(final_path))
        fail("{}: not a directory", final_path);
    std::string near = final_path;
    while (!exists(near))
        near =
            near.find('/') == std::string::npos ? "." : near.substr(0, std::max<size_t>(near.rfind('/'), 1));
    near += "/.opsift-XXXXXX";
    if (::mkdtemp(near.data()) == nullptr)
        fail_errno(final_path);
    return near;
}

} // namespace

void make_folders(const std::string& path) {
    boost::system::error_code problem;
    fs::create_directories(path, problem);
    if (problem)
        fail("{}: {}", path, problem.message());
}

std::vector<std::string> names_in(const std::string& folder) {
    std::vector<std::string> names;
    boost::system::error_code problem;
    for (fs::directory_iterator entry(folder, problem), end; entry != end; entry.increment(problem))
        names.push_back(entry->path().filename().string());
    if (problem)
        fail("{}: {}", folder, problem.message());
    std::ranges::sort(names);
    return names;
}

std::string tidy_path(std::string_view path) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(path, '/')) {
        if (part == ".." && !parts.empty() && parts.back() != "..")
            parts.pop_back();
        else if (!part.empty() && part != "." && (part != ".." || !path.starts_with('/')))
            parts.emplace_back(part);
    }
    return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

bool stays_below(std::string_view relative) {
    const std::string tidy = tidy_path(relative);
    return !tidy.empty() && tidy != "/" && tidy != ".." && !tidy.starts_with("../");
}

std::string outside_message(const std::string& folder, std::string_view relative) {
    return format_message("refusing to create file {0}/{1} outside of output directory {0}/", folder,
                          relative);
}

std::string write_below(const std::string& folder, std::string_view relative, std::string_view bytes,
                        const std::string& original) {
    new_file file(folder, relative);
    if (!original.empty())
        limit_permissions(file.path(), original);
    file.write(bytes);
    return file.close();
}

void copy_below(const std::string& folder, std::string_view relative, const std::string& source) {
    const regular_file original(source);
    new_file copy(folder, relative);
    // To the end, since the size of a file in /proc says nothing.
    std::string buffer(static_cast<size_t>(std::clamp<u64>(original.size(), 4096, u64{1} << 20)), '\0');
    u64 offset = 0;
    for (size_t got = 0; (got = original.read_at(offset, buffer)) > 0; offset += got)
        copy.write({buffer.data(), got});
    copy.take_attributes_of(original);
    copy.close();
}

void keep_to_owner(const std::string& path) {
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0 || ::chmod(path.c_str(), facts.st_mode & S_IRWXU) != 0)
        fail_errno(path);
}

bool has_same_bytes(const std::string& one, const std::string& other) {
    if (!is_regular_file(one) || !is_regular_file(other))
        return false;
    const regular_file left(one);
    const regular_file right(other);
    std::string first(static_cast<size_t>(std::min<u64>(left.size(), u64{1} << 20)), '\0');
    std::string second = first;
    bool is_same = left.size() == right.size();
    for (u64 offset = 0; is_same && offset < left.size(); offset += first.size())
        is_same = left.read_at(offset, first) == right.read_at(offset, second) && first == second;
    return is_same;
}

staged_folder::staged_folder(const std::string& final_path)
    : final_(final_path.substr(0, std::max<size_t>(final_path.find_last_not_of('/') + 1, 1))),
      hidden_([this] { return make_hidden_folder(final_); }), content_(scratch_path("content")) {
    ::mkdir(content_.c_str(), 0777);
}

bool staged_folder::has_all_of(const std::string& relative) const {
    struct stat old{};
    if (::lstat((final_ + relative).c_str(), &old) != 0)
        return true;
    if (!S_ISDIR(old.st_mode))
        return has_same_bytes(final_ + relative, content_ + relative);
    return std::ranges::all_of(names_in(final_ + relative), [&](const std::string& name) {
        return has_all_of(fmt::format("{}/{}", relative, name));
    });
}

void staged_folder::commit(const replacement_check& check) {
    if (is_directory(final_)) {
        merge("", &check);
        unfinished_path::finish([this] { merge("", nullptr); });
        return;
    }
    if (const size_t slash = final_.rfind('/'); slash != std::string::npos && slash != 0)
        make_folders(final_.substr(0, slash));
    unfinished_path::finish([this] { move(content_, final_); });
}

void staged_folder::merge(const std::string& relative, const replacement_check* check) {
    for (const std::string& name : names_in(content_ + relative)) {
        const std::string below = fmt::format("{}/{}", relative, name);
        const std::string source = content_ + below;
        const std::string target = final_ + below;
        struct stat old{};
        const bool is_there = ::lstat(target.c_str(), &old) == 0;
        if (is_there && is_directory(source)) {
            if (S_ISLNK(old.st_mode))
                fail("{}: {} is a link", outside_message(final_, below.substr(1) + "/..."), target);
            if (!S_ISDIR(old.st_mode))
                fail("{}: not a directory", target);
            merge(below, check);
        } else if (check == nullptr) {
            move(source, target);
        } else if (is_there && !S_ISREG(old.st_mode) && !S_ISLNK(old.st_mode)) {
            fail("{}: not a regular file", target);
        } else if (inputs_.contains(target)) {
            fail("input and output files are identical: {}", target);
        } else if (::access((final_ + relative).c_str(), W_OK) != 0) {
            fail_errno(final_ + relative);
        } else if (is_there) {
            (*check)(target, source);
        }
    }
}

} // namespace opsift
