#include "libpp/image/compression.h"

#include "libutil++/byte_cursor.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

namespace opsift {
namespace {

// ELFCOMPRESS_*; older C libraries lack zstd's.
constexpr u32 stored_plainly = 0;
constexpr u32 with_zlib = 1;
constexpr u32 with_zstd = 2;

// zlib cannot do better than 1032 to 1, and real debug sections shrink less than 20 to 1.
constexpr u64 largest_ratio = 1100;
constexpr u64 always_allowed_size = u64{16} << 20;

void grow(std::string& bytes, std::string_view path) {
    if (bytes.size() >= largest_unpacked_file)
        fail("{}: more than {} bytes when decompressed", path, largest_unpacked_file);
    bytes.resize(std::max<size_t>(2 * bytes.size(), size_t{64} << 10));
}

} // namespace

std::string unpack_xz(std::string_view packed, std::string_view path) {
    lzma_stream stream = LZMA_STREAM_INIT;
    const std::unique_ptr<lzma_stream, decltype(&lzma_end)> ending(&stream, lzma_end);
    lzma_ret status = lzma_stream_decoder(&stream, largest_unpacked_file, 0);
    stream.next_in = reinterpret_cast<const u8*>(packed.data());
    stream.avail_in = packed.size();
    std::string bytes;
    while (status == LZMA_OK) {
        if (stream.total_out == bytes.size())
            grow(bytes, path);
        stream.next_out = reinterpret_cast<u8*>(bytes.data()) + stream.total_out;
        stream.avail_out = bytes.size() - stream.total_out;
        status = lzma_code(&stream, LZMA_FINISH);
    }
    if (status != LZMA_STREAM_END)
        fail("{}: damaged xz data", path);
    bytes.resize(stream.total_out);
    return bytes;
}

std::string unpack_zstd(std::string_view packed, std::string_view path) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context)
        throw std::bad_alloc();
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{};
    std::string bytes;
    for (size_t left = 1; left != 0;) {
        grow(bytes, path);
        out = {bytes.data(), bytes.size(), out.pos};
        left = ZSTD_decompressStream(context.get(), &out, &in);
        if (ZSTD_isError(left) || (left != 0 && out.pos < out.size))
            fail("{}: damaged zstd data", path);
    }
    bytes.resize(out.pos);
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
    if (!is_whole)
        fail("{}: {} cannot be decompressed", file_->path(), section_->name);
    file_->release(stored_);
}

} // namespace opsift
