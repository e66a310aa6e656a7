// Streams of gzip, xz and zstd data. Streams that were joined with cat are one.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace opsift {

// Throws, naming its file, if the data is damaged or cut short.
class decompressor {
public:
    // For data that starts with `head`; null if that is none of the three formats.
    static std::unique_ptr<decompressor> open(std::string_view head, std::string name);

    decompressor(const decompressor&) = delete;
    decompressor& operator=(const decompressor&) = delete;
    virtual ~decompressor() = default;

    // Takes bytes from the front of `packed` until it is used up or `room` is full, and returns how much of
    // `room` it filled. `is_last` says that nothing follows `packed`: then 0 means the end.
    size_t unpack(std::string_view& packed, std::span<char> room, bool is_last);

protected:
    decompressor(std::string_view format, std::string name) : format_(format), name_(std::move(name)) {}

    // Removes what it uses from both. True if a stream is complete and all of it was handed out.
    virtual bool step(std::string_view& packed, std::span<char>& room, bool is_last) = 0;

    [[noreturn]] void refuse(std::string_view reason) const;

private:
    std::string_view format_;
    std::string name_;
    bool is_complete_ = false;
};

} // namespace opsift
