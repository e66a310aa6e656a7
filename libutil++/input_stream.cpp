#include "libutil++/input_stream.h"

#include "libutil++/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

namespace opsift {

input_stream::input_stream(const std::string& path)
    : name_(path == "-" ? "standard input" : path), stream_(nullptr, gzclose) {
    descriptor fd(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!fd || ::fstat(fd.get(), &status) != 0)
        fail_errno(name_);
    if (S_ISREG(status.st_mode))
        stored_size_ = static_cast<u64>(status.st_size);
    if (stored_size_ && ::lseek(fd.get(), 0, SEEK_CUR) == 0)
        file_.emplace(descriptor(::fcntl(fd.get(), F_DUPFD_CLOEXEC, 0)), name_);

    stream_.reset(gzdopen(fd.get(), "rb"));
    if (!stream_)
        fail_errno(name_);
    fd_ = fd.release();
    head_.resize(head_size);
    head_.resize(read_past_head(head_));
    if (gzdirect(stream_.get()) == 0)
        file_.reset();
}

bool input_stream::widen_head() {
    const size_t size = head_.size();
    head_.resize(2 * size);
    head_.resize(size + read_past_head(std::span(head_).subspan(size)));
    return head_.size() > size;
}

size_t input_stream::read(std::span<char> buffer) {
    const size_t from_head = head_.copy(buffer.data(), buffer.size(), head_read_);
    head_read_ += from_head;
    return from_head + read_past_head(buffer.subspan(from_head));
}

size_t input_stream::read_past_head(std::span<char> buffer) {
    const size_t got = gzfread(buffer.data(), 1, buffer.size(), stream_.get());
    int code = Z_OK;
    gzerror(stream_.get(), &code);
    if (code == Z_ERRNO)
        fail_errno(name_);
    if (code != Z_OK)
        fail("{}: the gzip data is {}", name_, code == Z_BUF_ERROR ? "cut short" : "damaged");
    if (struct stat now{}; got < buffer.size() && stored_size_ && ::fstat(fd_, &now) == 0 &&
                           static_cast<u64>(now.st_size) < *stored_size_)
        fail("{}: the file shrank while it was read", name_);
    return got;
}

std::string input_stream::read_rest(size_t limit) {
    // Small steps are cleared and filled while they are in the cache. The guess spares most files a move, and
    // is bounded since it takes address space even if it is wrong.
    constexpr size_t step = 2 * head_size;
    constexpr u64 usual_ratio = 6;
    constexpr u64 largest_guess = u64{64} << 20;
    std::string bytes;
    bytes.reserve(
        static_cast<size_t>(std::min(stored_size_.value_or(0) * (file_ ? 1 : usual_ratio), largest_guess)) +
        step);
    size_t size = 0;
    while (size == bytes.size()) {
        if (size > limit)
            fail("{}: more than the limit of {} bytes", name_, limit);
        bytes.resize(std::min(size + step, limit + 1));
        size += read(std::span(bytes).subspan(size));
    }
    bytes.resize(size);
    return bytes;
}

} // namespace opsift
