#include "libutil++/files/decompress.h"

#include "libutil++/error.h"
#include "libutil++/ids.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

namespace opsift {
namespace {

using namespace std::literals;

// A header says how much memory to set aside. `xz -9` needs 65 MiB, and `zstd --long` 128.
constexpr int largest_window_bits = 28;
constexpr std::string_view window_too_large = "packed with a window of more than the limit of 256 MiB";

class gzip_decompressor : public decompressor {
public:
    explicit gzip_decompressor(std::string name) : decompressor("gzip", std::move(name)) {
        constexpr int with_gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK)
            throw std::bad_alloc();
    }
    ~gzip_decompressor() override { inflateEnd(&stream_); }

private:
    bool step(std::string_view& packed, std::span<char>& room, bool /*is_last*/) override {
        if (is_between_streams_) {
            // Tapes and block devices pad with zeros.
            packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
            if (packed.empty())
                return true;
            inflateReset(&stream_);
        }
        constexpr size_t most = size_t{1} << 30; // zlib counts in 32 bits
        const size_t offered = std::min(packed.size(), most);
        const size_t wanted = std::min(room.size(), most);
        stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
        stream_.avail_in = static_cast<uInt>(offered);
        stream_.next_out = reinterpret_cast<Bytef*>(room.data());
        stream_.avail_out = static_cast<uInt>(wanted);
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR)
            throw std::bad_alloc();
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            refuse("damaged");
        packed.remove_prefix(offered - stream_.avail_in);
        room = room.subspan(wanted - stream_.avail_out);
        is_between_streams_ = status == Z_STREAM_END;
        return is_between_streams_;
    }

    z_stream stream_{};
    bool is_between_streams_ = false;
};

class xz_decompressor : public decompressor {
public:
    explicit xz_decompressor(std::string name) : decompressor("xz", std::move(name)) {
        constexpr u64 most_memory = (u64{1} << largest_window_bits) + (u64{1} << 20);
        if (lzma_stream_decoder(&stream_, most_memory, LZMA_CONCATENATED) != LZMA_OK)
            throw std::bad_alloc();
    }
    ~xz_decompressor() override { lzma_end(&stream_); }

private:
    bool step(std::string_view& packed, std::span<char>& room, bool is_last) override {
        stream_.next_in = reinterpret_cast<const u8*>(packed.data());
        stream_.avail_in = packed.size();
        stream_.next_out = reinterpret_cast<u8*>(room.data());
        stream_.avail_out = room.size();
        const lzma_ret status = lzma_code(&stream_, is_last ? LZMA_FINISH : LZMA_RUN);
        if (status == LZMA_MEM_ERROR)
            throw std::bad_alloc();
        if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
            refuse(status == LZMA_MEMLIMIT_ERROR ? window_too_large : "damaged");
        packed.remove_prefix(packed.size() - stream_.avail_in);
        room = room.last(stream_.avail_out);
        return status == LZMA_STREAM_END;
    }

    lzma_stream stream_ = LZMA_STREAM_INIT;
};

class zstd_decompressor : public decompressor {
public:
    explicit zstd_decompressor(std::string name) : decompressor("zstd", std::move(name)) {
        if (!context_)
            throw std::bad_alloc();
        ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, largest_window_bits);
    }

private:
    bool step(std::string_view& packed, std::span<char>& room, bool /*is_last*/) override {
        ZSTD_inBuffer in{packed.data(), packed.size(), 0};
        ZSTD_outBuffer out{room.data(), room.size(), 0};
        const size_t left = ZSTD_decompressStream(context_.get(), &out, &in);
        const ZSTD_ErrorCode problem = ZSTD_getErrorCode(left);
        if (problem == ZSTD_error_memory_allocation)
            throw std::bad_alloc();
        if (problem != ZSTD_error_no_error)
            refuse(problem == ZSTD_error_frameParameter_windowTooLarge ? window_too_large : "damaged");
        packed.remove_prefix(in.pos);
        room = room.subspan(out.pos);
        return left == 0;
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

// pzstd starts with a frame that is to be skipped.
bool is_zstd(std::string_view head) {
    return head.starts_with("\x28\xb5\x2f\xfd") ||
           (head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18");
}

} // namespace

std::unique_ptr<decompressor> decompressor::open(std::string_view head, std::string name) {
    if (head.starts_with("\x1f\x8b"))
        return std::make_unique<gzip_decompressor>(std::move(name));
    if (head.starts_with("\3757zXZ\0"sv))
        return std::make_unique<xz_decompressor>(std::move(name));
    if (is_zstd(head))
        return std::make_unique<zstd_decompressor>(std::move(name));
    return nullptr;
}

size_t decompressor::unpack(std::string_view& packed, std::span<char> room, bool is_last) {
    const size_t size = room.size();
    while (!room.empty() && (!packed.empty() || (is_last && !is_complete_))) {
        const size_t before = packed.size() + room.size();
        is_complete_ = step(packed, room, is_last);
        if (!is_complete_ && packed.size() + room.size() == before)
            refuse("cut short");
    }
    return size - room.size();
}

void decompressor::refuse(std::string_view reason) const {
    fail("{}: the {} data is {}", name_, format_, reason);
}

} // namespace opsift
