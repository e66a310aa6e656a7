// Cuts a run of bytes into blocks of whole records. It decompresses, and drops the payloads that lie between
// records. At damage it warns and ends, since nothing marks where the next record starts.
#pragma once

#include "libpp/read/recording/wire.h"
#include "libutil++/diagnostics.h"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

struct ZSTD_DCtx_s;

namespace opsift::perf {

// Fills the buffer with the next bytes, and returns how many: fewer only at the end.
using byte_source = std::function<size_t(std::span<char>)>;

struct record_block {
    // Small enough to stay in a core's cache; several times the largest record.
    static constexpr size_t capacity = size_t{256} << 10;

    std::unique_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(capacity);
    size_t size = 0;

    // The scanner's.
    u64 number = 0;
    u64 settled_before = 0; // the time up to which all records had been seen before it
    u64 latest = 0;         // the greatest time in it or before it

    u64 position_of(const record& entry) const {
        return number * capacity + (entry.body.data() - bytes.get());
    }

    template <class Visit>
    void for_each(std::endian order, Visit visit) const {
        const char* const end = bytes.get() + size;
        for (const char* at = bytes.get(); at < end;) {
            const record entry = record_at(at, order);
            at += entry.size();
            visit(entry);
        }
    }
};

struct record_run {
    std::string name;
    std::function<byte_source()> open; // at its start
    u64 offset = 0;                    // of its first byte, for messages
    std::optional<u64> size;           // without one, it reaches to the end of the source
};

class record_stream {
public:
    using payload_reader = std::function<void(std::string_view)>;

    record_stream(const record_run& run, std::endian order, diagnostics& messages,
                  payload_reader read_tracing_data);

    // False at the end.
    bool next(record_block& block);

    u64 bytes_read() const { return read_; }

private:
    // Bytes that wait to become records.
    struct backlog {
        std::string bytes;
        size_t at = 0;

        std::string_view rest() const { return std::string_view(bytes).substr(at); }
        // Appends up to `most` bytes, and says whether there were any.
        bool refill(size_t most, const byte_source& source);
    };

    size_t read(std::span<char> buffer);
    void read_in_place(record_block& block);
    std::string_view next_plain_record();
    std::string_view take_record(backlog& from);
    size_t decompress(std::span<char> buffer);
    void open_wrapper(const record& wrapper);
    // Of the bytes that it passes, the first few MiB go into `kept` if that is not null.
    void skip(u64 count, std::string* kept = nullptr);
    void finish();
    void stop(std::string_view reason);

    byte_source source_;
    record_run run_;
    std::endian order_;
    diagnostics& messages_;
    payload_reader read_tracing_data_;
    u64 read_ = 0;
    u64 unpacked_ = 0;
    bool is_over_ = false;
    bool is_plain_ = true; // so far, no record has needed unwrapping
    backlog outer_;
    backlog inner_;
    std::string_view payload_; // compressed, in outer_
    bool is_draining_ = false;
    std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> zstd_;
};

} // namespace opsift::perf
