#include "libpp/read/perf/record_stream.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

namespace opsift::perf {
namespace {

// Even a sample of 64 KiB that repeats the one before has its own time, and so takes several bytes.
constexpr u64 largest_ratio = 10'000;
constexpr u64 always_unpacked = u64{256} << 20;

} // namespace

bool record_stream::backlog::refill(size_t most, const byte_source& source) {
    bytes.erase(0, std::exchange(at, 0));
    const size_t kept = bytes.size();
    bytes.resize(kept + most);
    bytes.resize(kept + source(std::span(bytes).subspan(kept)));
    return bytes.size() > kept;
}

record_stream::record_stream(record_run run, std::endian order, diagnostics& messages,
                             payload_reader read_tracing_data)
    : run_(std::move(run)), order_(order), messages_(messages),
      read_tracing_data_(std::move(read_tracing_data)), zstd_(nullptr, ZSTD_freeDCtx) {}

size_t record_stream::read(std::span<char> buffer) {
    if (run_.size && *run_.size - read_ < buffer.size())
        buffer = buffer.first(static_cast<size_t>(*run_.size - read_));
    const size_t got = run_.source(buffer);
    read_ += got;
    return got;
}

bool record_stream::next(record_block& block) {
    block.begin = block.end = 0;
    block.unread_stacks.clear();
    if (is_plain_ && !is_over_)
        read_in_place(block);
    while (!is_plain_ && !is_over_ && block.end < record_block::usual_size)
        block.end += next_plain_record().copy(block.bytes.get() + block.end, largest_record);
    return block.end > 0;
}

// The usual case, in which no record is copied.
void record_stream::read_in_place(record_block& block) {
    char* const bytes = block.bytes.get();
    size_t filled = outer_.rest().copy(bytes, record_block::usual_size);
    filled += read({bytes + filled, record_block::usual_size - filled});

    size_t at = 0;
    is_plain_ = filled == record_block::usual_size;
    while (filled - at >= record_header_size) {
        const size_t size = record_size_at(bytes + at, order_);
        const auto type = static_cast<record_type>(load<u32>(bytes + at, order_));
        if (size < record_header_size || is_wrapper(type)) [[unlikely]] {
            is_plain_ = false;
            break;
        }
        if (size > filled - at)
            break;
        at += size;
    }
    block.end = at;
    outer_.bytes.assign(bytes + at, filled - at);
}

// Empty at the end.
std::string_view record_stream::next_plain_record() {
    while (!is_over_) {
        if (const std::string_view inner = take_record(inner_); !inner.empty())
            return inner;
        if (is_over_)
            break;
        if (is_draining_) {
            inner_.refill(largest_record, [&](std::span<char> buffer) { return decompress(buffer); });
        } else if (const std::string_view outer = take_record(outer_); !outer.empty()) {
            const record entry = record_at(outer.data(), order_);
            if (!is_wrapper(entry.type))
                return outer;
            open_wrapper(entry);
        } else if (!is_over_ && !outer_.refill(record_block::usual_size,
                                               [&](std::span<char> into) { return read(into); })) {
            finish();
        }
    }
    return {};
}

// Empty if no whole one is there.
std::string_view record_stream::take_record(backlog& from) {
    const std::string_view rest = from.rest();
    if (rest.size() < record_header_size)
        return {};
    const size_t size = record_size_at(rest.data(), order_);
    if (size < record_header_size)
        stop(fmt::format("a record has the impossible size {}", size));
    if (size < record_header_size || size > rest.size())
        return {};
    from.at += size;
    return rest.substr(0, size);
}

void record_stream::open_wrapper(const record& wrapper) {
    byte_cursor body(wrapper.body, order_, run_.name);
    try {
        if (wrapper.type == record_type::tracing_data) {
            std::string data;
            skip(body.read<u32>(), &data);
            read_tracing_data_(data);
        } else if (wrapper.type == record_type::hardware_trace) {
            messages_.warn(fmt::format(
                "warning: {}: hardware traces are not decoded; only ordinary samples count", run_.name));
            skip(body.read<u64>());
        } else {
            payload_ = wrapper.type == record_type::compressed ? body.rest() : body.take(body.read<u64>());
            is_draining_ = true;
        }
    } catch (const too_short&) {
        stop("a record is too short for what it holds");
    }
}

// All payloads are one stream, whose frame is never closed.
size_t record_stream::decompress(std::span<char> buffer) {
    if (!zstd_)
        zstd_.reset(ZSTD_createDCtx());
    if (!zstd_)
        throw std::bad_alloc();
    ZSTD_inBuffer in{payload_.data(), payload_.size(), 0};
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    const size_t result = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        throw std::bad_alloc();
    if (ZSTD_isError(result) != 0)
        stop(fmt::format("compressed records are damaged ({})", ZSTD_getErrorName(result)));
    unpacked_ += out.pos;
    if (unpacked_ > always_unpacked && unpacked_ / largest_ratio > read_)
        fail("{}: its records unpack to more than the limit of {} times their size", run_.name,
             largest_ratio);
    payload_.remove_prefix(in.pos);
    is_draining_ = !payload_.empty() || out.pos == out.size;
    return out.pos;
}

void record_stream::skip(u64 count, std::string* kept) {
    constexpr size_t most_kept = size_t{16} << 20;
    const auto keep = [&](std::string_view part) {
        if (kept && kept->size() < most_kept)
            *kept += part;
    };
    while (count > outer_.rest().size()) {
        keep(outer_.rest());
        count -= outer_.rest().size();
        outer_.at = outer_.bytes.size();
        if (!outer_.refill(record_block::usual_size, [&](std::span<char> buffer) { return read(buffer); }))
            return stop("it ends within trace data");
    }
    keep(outer_.rest().substr(0, static_cast<size_t>(count)));
    outer_.at += static_cast<size_t>(count);
}

void record_stream::finish() {
    if (!outer_.rest().empty() || !inner_.rest().empty())
        stop("it ends within a record");
    else if (run_.size && read_ < *run_.size)
        stop("it ends before its last record");
    is_over_ = true;
}

void record_stream::stop(std::string_view reason) {
    is_over_ = true;
    messages_.warn(
        fmt::format("warning: {} is truncated or incomplete: {}. The samples before offset {} count.",
                    run_.name, reason, run_.offset + read_ - outer_.rest().size()));
}

} // namespace opsift::perf
