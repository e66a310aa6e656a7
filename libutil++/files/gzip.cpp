#include "libutil++/files/gzip.h"

#include "libutil++/error.h"

#include <zlib.h>

#include <array>
#include <memory>

namespace opsift {
namespace {

constexpr int level = 4;

// Deflate blocks that end on a byte, and are not marked as the last, so that others can follow.
void append_blocks(std::string_view plain, text_buffer& packed) {
    z_stream stream{};
    if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        fail("cannot compress: out of memory");
    const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
    stream.next_in = reinterpret_cast<const Bytef*>(plain.data());
    stream.avail_in = static_cast<uInt>(plain.size());
    std::array<char, 16384> buffer{};
    do {
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = buffer.size();
        deflate(&stream, Z_SYNC_FLUSH);
        packed << std::string_view(buffer.data(), buffer.size() - stream.avail_out);
    } while (stream.avail_out == 0);
}

void write_u32(output& out, u64 value) {
    for (int shift = 0; shift < 32; shift += 8)
        out.write(std::string(1, static_cast<char>(value >> shift)));
}

} // namespace

void write_gzip(output& out, workers pool, size_t chunks, const std::function<std::string(size_t)>& render) {
    using namespace std::string_view_literals;
    // RFC 1952: deflate, no name, no time, Unix.
    out.write("\x1f\x8b\x08\0\0\0\0\0\0\x03"sv);
    std::vector<uLong> checksums(chunks);
    std::vector<size_t> sizes(chunks);
    out.write_chunks(pool, chunks, [&](size_t chunk, text_buffer& packed) {
        const std::string plain = render(chunk);
        checksums[chunk] = crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
        sizes[chunk] = plain.size();
        append_blocks(plain, packed);
    });
    out.write("\x03\0"sv); // an empty last block

    uLong checksum = 0;
    u64 size = 0;
    for (size_t chunk = 0; chunk < chunks; ++chunk) {
        checksum = crc32_combine(checksum, checksums[chunk], static_cast<z_off_t>(sizes[chunk]));
        size += sizes[chunk];
    }
    write_u32(out, checksum);
    write_u32(out, size);
}

} // namespace opsift
