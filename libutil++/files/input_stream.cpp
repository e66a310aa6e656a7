#include "libutil++/files/input_stream.h"

#include "libutil++/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace opsift {

input_stream::input_stream(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      fd_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (!fd_ || ::fstat(fd_.get(), &status) != 0)
        fail_errno(name_);
    if (S_ISREG(status.st_mode))
        stored_size_ = static_cast<u64>(status.st_size);
    const bool is_whole_file = stored_size_ && ::lseek(fd_.get(), 0, SEEK_CUR) == 0;

    head_.resize(head_size);
    head_.resize(read_stored(head_));
    unpacker_ = decompressor::open(head_, name_);
    if (unpacker_) {
        packed_ = std::exchange(head_, std::string(head_size, '\0'));
        head_.resize(read_past_head(head_));
    } else if (is_whole_file) {
        descriptor copy(::fcntl(fd_.get(), F_DUPFD_CLOEXEC, 0));
        if (!copy)
            fail_errno(name_);
        file_.emplace(std::move(copy), name_);
    }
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
    if (!unpacker_)
        return read_stored(buffer);
    size_t got = 0;
    for (;;) {
        std::string_view left = std::string_view(packed_).substr(packed_used_);
        got += unpacker_->unpack(left, buffer.subspan(got), is_at_end_);
        packed_used_ = packed_.size() - left.size();
        if (got == buffer.size() || is_at_end_)
            return got;
        packed_.resize(read_stored(packed_));
        packed_used_ = 0;
    }
}

size_t input_stream::read_stored(std::span<char> buffer) {
    size_t got = 0;
    while (got < buffer.size() && !is_at_end_) {
        const ssize_t more = ::read(fd_.get(), buffer.data() + got, buffer.size() - got);
        if (more < 0 && errno != EINTR)
            fail_errno(name_);
        is_at_end_ = more == 0;
        got += static_cast<size_t>(std::max<ssize_t>(more, 0));
    }
    if (struct stat now{}; got < buffer.size() && stored_size_ && ::fstat(fd_.get(), &now) == 0 &&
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
