// Cuts a run of bytes into blocks of whole records. It decompresses, and drops the payloads that lie between
// records. At damage it warns and ends, since nothing marks where the next record starts.
#pragma once

#include "libpp/read/perf/record_block.h"
#include "libutil++/diagnostics.h"
#include "libutil++/files/file.h"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

struct ZSTD_DCtx_s;

namespace opsift::perf {

// Fills the buffer with the next bytes, and returns how many: fewer only at the end.
using byte_source = std::function<size_t(std::span<char>)>;

// Records that hold others, or that are followed by bytes which their size leaves out.
inline bool is_wrapper(record_type type) {
    return type == record_type::tracing_data || type == record_type::hardware_trace ||
           type == record_type::compressed || type == record_type::compressed2;
}

struct record_run {
    std::string name;
    std::function<std::shared_ptr<const regular_file>()> open_file; // null if it is in none
    byte_source source;                                             // otherwise, at its start
    u64 offset = 0;                                                 // of its first byte
    std::optional<u64> size; // without one, it reaches to the end of the source
};

class record_stream {
public:
    using payload_reader = std::function<void(std::string_view)>;

    record_stream(record_run run, std::endian order, diagnostics& messages, payload_reader read_tracing_data);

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
