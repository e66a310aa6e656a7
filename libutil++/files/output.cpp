#include "libutil++/files/output.h"

#include "libutil++/error.h"
#include "libutil++/files/file_set.h"
#include "libutil++/files/permissions.h"
#include "libutil++/strings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace opsift {
namespace {

constexpr size_t buffer_size = size_t{64} << 10;

// /dev/stdout and its kin stand for a file that is already open, which a rename would not reach.
bool names_a_descriptor(std::string_view path) {
    return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

} // namespace

output::output() : name_("standard output"), fd_(STDOUT_FILENO) {}

output::output(std::function<void(std::string_view)> sink) : output() {
    sink_ = std::move(sink);
}

output::output(const std::string& path) : name_(path), final_path_(real_path(path).value_or(path)) {
    struct stat old{};
    const bool is_there = ::stat(path.c_str(), &old) == 0;
    if (is_there && (!S_ISREG(old.st_mode) || names_a_descriptor(path))) {
        owned_ = descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    } else if (!is_there || ::access(path.c_str(), W_OK) == 0) {
        temporary_.emplace([this] { return create_temporary(); });
        if (is_there)
            ::fchmod(owned_.get(), old.st_mode & 0777);
    }
    if (!owned_)
        fail_errno(path);
    fd_ = owned_.get();
}

std::string output::create_temporary() {
    const std::string_view folder(final_path_.data(), final_path_.size() - base_name(final_path_).size());
    for (unsigned attempt = 0;; ++attempt) {
        std::string path = fmt::format("{}.opsift-{}-{}.part", folder, ::getpid(), attempt);
        const int fd = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            owned_ = descriptor(fd);
            return path;
        }
        if (errno != EEXIST)
            fail_errno(name_);
    }
}

void output::write(std::string_view bytes) {
    if (pending_.size() + bytes.size() > buffer_size)
        flush();
    if (bytes.size() > buffer_size)
        send(bytes);
    else
        pending_ << bytes;
}

void output::write_chunks(workers pool, size_t chunks,
                          const std::function<void(size_t, text_buffer&)>& render) {
    struct alignas(64) slot {
        text_buffer text;
    };
    std::vector<slot> slots(pool.count == 1 ? 1 : size_t{3} * pool.count);
    parallel_in_order(
        pool, chunks, slots.size(),
        [&](size_t chunk) {
            text_buffer& text = slots[chunk % slots.size()].text;
            text.clear();
            render(chunk, text);
        },
        [&](size_t chunk) { write(slots[chunk % slots.size()].text.view()); });
}

void output::protect(const std::string& path) const {
    file_set read;
    read.add(path);
    if (read.contains(final_path_))
        fail("input and output files are identical: {}", name_);
}

void output::limit_permissions_to(const std::string& original) const {
    if (temporary_)
        limit_permissions(temporary_->path(), original);
}

void output::send(std::string_view bytes) {
    if (sink_)
        sink_(bytes);
    else
        write_all(fd_, bytes, name_);
}

void output::flush() {
    send(pending_.view());
    pending_.clear();
}

void output::commit() {
    flush();
    if (owned_ && ::close(owned_.release()) != 0)
        fail_errno(name_);
    if (temporary_)
        unfinished_path::finish([this] {
            if (std::rename(temporary_->path().c_str(), final_path_.c_str()) != 0)
                fail_errno(name_);
        });
    temporary_.reset();
}

bool output::is_terminal() const {
    return ::isatty(fd_) != 0;
}

void write_file(const std::string& path, std::string_view bytes) {
    output file(path);
    file.write(bytes);
    file.commit();
}

} // namespace opsift
