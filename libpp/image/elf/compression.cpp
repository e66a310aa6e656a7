#include "libpp/image/elf/compression.h"

#include "libutil++/byte_cursor.h"
#include "libutil++/files/decompress.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>

namespace opsift {
namespace {

// ELFCOMPRESS_*; older C libraries lack zstd's.
constexpr u32 stored_plainly = 0;
constexpr u32 with_zlib = 1;
constexpr u32 with_zstd = 2;

// zlib cannot do better than 1032 to 1, and real debug sections shrink less than 20 to 1.
constexpr u64 largest_ratio = 1100;
constexpr u64 always_allowed_size = u64{16} << 20;

} // namespace

std::string unpack_file(std::string_view packed, std::string_view path) {
    const std::unique_ptr<decompressor> unpacker = decompressor::open(packed, std::string(path));
    if (!unpacker)
        fail("{}: the compressed data is damaged", path);
    std::string bytes;
    size_t size = 0;
    while (size == bytes.size()) {
        if (size >= largest_unpacked_file)
            fail("{}: more than {} bytes when decompressed", path, largest_unpacked_file);
        bytes.resize(std::max<size_t>(2 * size, size_t{64} << 10));
        size += unpacker->unpack(packed, std::span(bytes).subspan(size), true);
    }
    bytes.resize(size);
    return bytes;
}

packed_section::packed_section(const elf_file& file, const elf_section& section)
    : file_(&file), section_(&section), stored_(file.bytes(section)), size_(stored_.size()) {
    if (!section.is_compressed())
        return;
    const bool is_older_form = section.name.starts_with(".zdebug");
    byte_cursor header(stored_, is_older_form ? std::endian::big : file.order(), file.path(), section.offset);
    method_ = header.read<u32>();
    if (is_older_form) {
        method_ = with_zlib;
        size_ = header.read<u64>();
    } else if (file.is_64_bit()) {
        header.skip(4);
        size_ = header.read<u64>();
        header.skip(8);
    } else {
        size_ = header.read<u32>();
        header.skip(4);
    }
    stored_ = header.rest();
    if (method_ != with_zlib && method_ != with_zstd)
        fail("{}: {} is compressed in an unknown way", file.path(), section.name);
    if (size_ > always_allowed_size && size_ / largest_ratio > stored_.size())
        fail("{}: {} claims to hold {} bytes in {}", file.path(), section.name, size_, stored_.size());
}

void packed_section::unpack(std::span<char> into) const {
    bool is_whole = true;
    errno = 0; // Both libraries allocate with malloc.
    if (method_ == stored_plainly) {
        std::ranges::copy(stored_, into.begin());
    } else if (method_ == with_zlib) {
        uLongf size = into.size();
        is_whole = uncompress(reinterpret_cast<Bytef*>(into.data()), &size,
                              reinterpret_cast<const Bytef*>(stored_.data()), stored_.size()) == Z_OK &&
                   size == into.size();
    } else {
        is_whole = ZSTD_decompress(into.data(), into.size(), stored_.data(), stored_.size()) == into.size();
    }
    if (!is_whole) {
        fail_if_exhausted(errno, file_->path());
        fail("{}: {} cannot be decompressed", file_->path(), section_->name);
    }
    file_->release(stored_);
}

} // namespace opsift
