// Open files. Every failure throws an error that names the path.
#pragma once

#include "libutil++/ids.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace opsift {

// Owns a file descriptor.
class descriptor {
public:
    explicit descriptor(int fd = -1) : fd_(fd) {}
    descriptor(descriptor&& other) noexcept : fd_(other.release()) {}
    descriptor& operator=(descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~descriptor();

    int get() const { return fd_; }
    int release() { return std::exchange(fd_, -1); }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_;
};

// A regular file, open for reading from any thread. Anything else is refused, so a FIFO cannot hang us.
// It is read, not mapped: a mapped file that shrinks raises SIGBUS.
class regular_file {
public:
    explicit regular_file(const std::string& path);
    // Takes over `fd`; `path` is for messages.
    regular_file(descriptor fd, std::string path);

    // Fills `buffer`, and returns how much it got: less only at the end of the file.
    size_t read_at(u64 offset, std::span<char> buffer) const;

    // For bytes that were there when it was opened.
    void read_all_at(u64 offset, std::span<char> buffer) const;

    const std::string& path() const { return path_; }
    int fd() const { return fd_.get(); }
    u64 size() const { return size_; }   // when it was opened
    u64 mtime() const { return mtime_; } // in seconds

private:
    descriptor fd_;
    std::string path_;
    u64 size_ = 0;
    u64 mtime_ = 0;
};

// All of a regular file, even one in /proc, whose size says nothing.
std::string read_file(const regular_file& file);
std::string read_file(const std::string& path);

// The same, or nothing if it is missing or cannot be read.
std::optional<std::string> try_read_file(const std::string& path);

// These follow links, and say no if the path cannot be reached.
bool is_directory(const std::string& path);
bool is_regular_file(const std::string& path);
bool exists(const std::string& path);

// Absolute and free of links; nothing if the path does not exist.
std::optional<std::string> real_path(const std::string& path);

// Writes all of `bytes`; `name` is for the message.
void write_all(int fd, std::string_view bytes, std::string_view name);

} // namespace opsift
