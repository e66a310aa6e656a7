#include "libutil++/files/file.h"

#include "libutil++/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>

namespace opsift {
namespace {

descriptor open_without_waiting(const std::string& path) {
    descriptor fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!fd)
        fail_errno(path);
    return fd;
}

mode_t type_of(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

} // namespace

descriptor::~descriptor() {
    if (fd_ >= 0)
        ::close(fd_);
}

regular_file::regular_file(const std::string& path) : regular_file(open_without_waiting(path), path) {}

regular_file::regular_file(descriptor fd, std::string path) : fd_(std::move(fd)), path_(std::move(path)) {
    struct stat status{};
    if (::fstat(fd_.get(), &status) != 0)
        fail_errno(path_);
    if (!S_ISREG(status.st_mode))
        fail("{}: not a regular file", path_);
    size_ = static_cast<u64>(status.st_size);
    mtime_ = static_cast<u64>(status.st_mtime);
}

size_t regular_file::read_at(u64 offset, std::span<char> buffer) const {
    size_t done = 0;
    while (done < buffer.size()) {
        const ssize_t got =
            ::pread(fd_.get(), buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done));
        if (got == 0)
            break;
        if (got > 0)
            done += static_cast<size_t>(got);
        else if (errno != EINTR)
            fail_errno(path_);
    }
    return done;
}

void regular_file::read_all_at(u64 offset, std::span<char> buffer) const {
    if (read_at(offset, buffer) != buffer.size())
        fail("{}: the file shrank while it was read", path_);
}

std::string read_file(const std::string& path) {
    return read_file(regular_file(path));
}

std::string read_file(const regular_file& file) {
    const auto check = [&](u64 size) {
        constexpr u64 largest = u64{1} << 30;
        if (size > largest)
            fail("{}: more than the limit of {} bytes", file.path(), largest);
    };
    check(file.size());
    std::string bytes(std::max<size_t>(file.size() + 1, 4096), '\0');
    size_t size = file.read_at(0, bytes);
    while (size == bytes.size()) {
        check(size);
        bytes.resize(2 * size);
        size += file.read_at(size, std::span(bytes).subspan(size));
    }
    bytes.resize(size);
    return bytes;
}

std::optional<std::string> try_read_file(const std::string& path) {
    if (!is_regular_file(path) || ::access(path.c_str(), R_OK) != 0)
        return std::nullopt;
    return read_file(path);
}

bool is_directory(const std::string& path) {
    return type_of(path) == S_IFDIR;
}

bool is_regular_file(const std::string& path) {
    return type_of(path) == S_IFREG;
}

bool exists(const std::string& path) {
    return type_of(path) != 0;
}

std::optional<std::string> real_path(const std::string& path) {
    const std::unique_ptr<char, decltype(&std::free)> resolved(::realpath(path.c_str(), nullptr), std::free);
    return resolved ? std::optional<std::string>(resolved.get()) : std::nullopt;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(fd, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(static_cast<size_t>(written));
        else if (errno != EINTR)
            fail_errno(name);
    }
}

} // namespace opsift
