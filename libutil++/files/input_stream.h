// A file, pipe or standard input, plain or packed with gzip, xz or zstd, whose start can be looked at before
// it is read.
#pragma once

#include "libutil++/files/decompress.h"
#include "libutil++/files/file.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace opsift {

class input_stream {
public:
    static constexpr size_t head_size = size_t{64} << 10;

    // "-" is standard input.
    explicit input_stream(const std::string& path);

    // For messages: the path, or "standard input".
    const std::string& name() const { return name_; }

    // The first bytes, decompressed: at least head_size of them unless there are no more.
    std::string_view head() const { return head_; }

    // Doubles the head, before anything is read. False if there was nothing to add.
    bool widen_head();

    // Reads on, starting with the head. Returns less than asked for only at the end, and throws if the file
    // has shrunk.
    size_t read(std::span<char> buffer);

    std::string read_rest(size_t limit);

    // The file itself if it is regular and not compressed, so that it can be read at any offset.
    const regular_file* file() const { return file_ ? &*file_ : nullptr; }

    // Before any decompression. Nothing for a pipe.
    std::optional<u64> stored_size() const { return stored_size_; }

private:
    size_t read_past_head(std::span<char> buffer);
    size_t read_stored(std::span<char> buffer);

    std::string name_;
    std::optional<regular_file> file_;
    std::optional<u64> stored_size_;
    descriptor fd_;
    bool is_at_end_ = false;                 // of the bytes as stored
    std::unique_ptr<decompressor> unpacker_; // null if they are plain
    std::string packed_;
    size_t packed_used_ = 0;
    std::string head_;
    size_t head_read_ = 0;
};

} // namespace opsift
