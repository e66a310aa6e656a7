#include "libpp/read/jfr/chunk.h"

#include <algorithm>

namespace opsift::jfr {
namespace {

constexpr u64 largest_chunk = (u64{1} << 31) - 1;
// Many keys can refer to one long value, so the work could be far more than the chunk.
constexpr u64 lookups_a_byte = 64;
constexpr u64 lookups_of_any_chunk = u64{1} << 20;

u64 read_field(const field& next, cursor& at, unsigned depth);

// Returns an integer, or else the position. Every value takes a byte at least, which bounds the work.
u64 read_value(const type& of, cursor& at, unsigned depth) {
    const size_t start = at.position();
    switch (of.spelt) {
    case spelling::number:
        return at.number();
    case spelling::byte:
        return at.fixed<u8>();
    case spelling::four_bytes:
        at.fixed<u32>();
        break;
    case spelling::eight_bytes:
        at.fixed<u64>();
        break;
    case spelling::string:
        at.string(nullptr);
        break;
    case spelling::fields:
        if (depth > deepest_nesting)
            at.refuse(fmt::format("values are nested beyond the limit of {} levels", deepest_nesting));
        if (of.fields.empty())
            at.refuse(fmt::format("a value's type, {}, has no fields", of.name));
        for (const field& next : of.fields)
            read_field(next, at, depth + 1);
    }
    return start;
}

u64 read_one(const field& next, cursor& at, unsigned depth) {
    return next.is_pooled || next.of->spelt == spelling::number ? at.number()
                                                                : read_value(*next.of, at, depth);
}

u64 read_field(const field& next, cursor& at, unsigned depth) {
    if (!next.is_array)
        return read_one(next, at, depth);
    const size_t start = at.position();
    for (size_t left = at.count(); left > 0; --left)
        read_one(next, at, depth);
    return start;
}

bool is_integer(const type& of) {
    return of.spelt == spelling::number || of.spelt == spelling::byte;
}

struct header {
    u64 size = 0;
    u64 last_pools_at = 0;
    u64 metadata_at = 0;
    chunk_clock clock;
    bool is_open = false; // the JVM was still adding to it

    // Since JDK 14, an open chunk is brought up to date every second, and can be read as far as its size.
    bool is_readable() const { return last_pools_at != 0 && metadata_at != 0; }
};

header read_header(const cursor& start) {
    cursor at = start;
    if (at.left() < header_size)
        start.refuse("the file ends in the header of a chunk");
    at.fixed<u32>();
    const u16 major = at.fixed<u16>();
    const u16 minor = at.fixed<u16>();
    if (major != 1 && major != 2)
        start.refuse(fmt::format("its version is {}.{}; those of OpenJDK, 1 and 2, are read", major, minor));
    header read;
    for (u64* next : {&read.size, &read.last_pools_at, &read.metadata_at, &read.clock.start_ns,
                      &read.clock.duration_ns, &read.clock.start_ticks, &read.clock.ticks_a_second})
        *next = at.fixed<u64>();
    read.is_open = at.fixed<u8>() != 0 || !read.is_readable();
    if (!read.is_readable())
        return read;
    if (read.size > largest_chunk)
        start.refuse(fmt::format("a chunk has {} bytes, more than the limit of 2 GiB", read.size));
    for (const u64 offset : {read.last_pools_at, read.metadata_at})
        if (offset < header_size || offset >= read.size)
            start.refuse("the header of a chunk points outside of it");
    if (read.clock.ticks_a_second == 0 ||
        std::max(read.clock.start_ns, read.clock.duration_ns) > chunk_clock::longest)
        start.refuse("the clock of a chunk is out of range");
    return read;
}

// In steps, since a header can state any size.
void read_up_to(input_stream& source, size_t size, std::string& bytes) {
    constexpr size_t step = size_t{256} << 10;
    bytes.reserve(static_cast<size_t>(std::min<u64>(size, source.stored_size().value_or(0))));
    for (size_t end = bytes.size(); end == bytes.size() && end < size;) {
        const size_t start = end;
        end = std::min(size, start + step);
        bytes.resize(end);
        bytes.resize(start + source.read(std::span(bytes).subspan(start)));
    }
}

} // namespace

record read_record(const type& of, cursor& at) {
    if (of.fields.empty() || of.spelt != spelling::fields)
        at.refuse(fmt::format("a value's type, {}, has no fields", of.name));
    record read{.of = &of};
    for (const field& next : of.fields)
        read.raws[static_cast<size_t>(next.meaning)] = read_field(next, at, 0);
    return read;
}

chunk::chunk(const cursor& bytes, const chunk_clock& clock, size_t metadata_at, const size_limit& limit)
    : bytes_(bytes), clock_(clock), types_(metadata_body(bytes, metadata_at)) {
    for (cursor rest = events(); rest.left() > 0;)
        if (cursor body = take_event(rest); body.number() == pools_id)
            index_pools(body, limit);
}

// Its size counts its own bytes too.
cursor chunk::take_event(cursor& rest) {
    const size_t start = rest.position();
    const size_t end = start + rest.left();
    const u64 size = rest.number();
    if (size <= rest.position() - start || size > end - start)
        rest.part(start, end).refuse(fmt::format("an event has the impossible size {}", size));
    const cursor body = rest.part(rest.position(), start + static_cast<size_t>(size));
    rest = rest.part(start + static_cast<size_t>(size), end);
    return body;
}

cursor chunk::metadata_body(const cursor& bytes, size_t at) {
    cursor rest = bytes.part(at, bytes.left());
    cursor body = take_event(rest);
    if (body.number() != metadata_id)
        body.refuse("the metadata is not where the header says");
    return body;
}

void chunk::index_pools(cursor body, const size_limit& limit) {
    for (int passed = 0; passed < 3; ++passed)
        body.number(); // its time, its duration, and the way to the one before
    body.fixed<u8>();  // why it was written
    for (size_t pools = body.count(); pools > 0; --pools) {
        const u64 id = body.number();
        const type* of = types_.find(id);
        if (of == nullptr)
            body.refuse(fmt::format("the metadata lacks the type {} of a pool", id));
        for (size_t left = body.count(); left > 0; --left) {
            const u64 key = body.number();
            const auto start = static_cast<u32>(body.position());
            read_value(*of, body, 0);
            // Where a key repeats, as for a thread that was renamed, the JDK takes the first too.
            pooled_.try_emplace({of, key}, extent{start, static_cast<u32>(body.position())});
            limit.check(pooled_.size());
        }
    }
    if (body.left() != 0)
        body.refuse("the pools end before their event does");
}

std::optional<cursor> chunk::find(const type& of, u64 key) {
    const auto found = pooled_.find({&of, key});
    if (found == pooled_.end()) {
        has_unknown_keys_ |= key != 0;
        return std::nullopt;
    }
    const cursor at = bytes_.part(found->second.from, found->second.to);
    bytes_looked_up_ += at.left();
    if (bytes_looked_up_ > lookups_of_any_chunk + lookups_a_byte * bytes_.left())
        at.refuse(
            fmt::format("a chunk repeats values beyond the limit of {} times its size", lookups_a_byte));
    return at;
}

std::optional<cursor> chunk::open(value given) {
    if (given.held_by == nullptr)
        return std::nullopt;
    if (given.held_by->is_array || is_integer(*given.held_by->of))
        refuse("a field that should be a string or an object is none");
    return given.held_by->is_pooled ? find(*given.held_by->of, given.raw) : from(given.raw);
}

cursor chunk::open_array(value given) const {
    if (!given.held_by->is_array)
        refuse(fmt::format("the field {} is no array", name_of(given.held_by->meaning)));
    return from(given.raw);
}

u64 chunk::number_of(value given) const {
    const field* holder = given.held_by;
    if (holder != nullptr && (holder->is_array || holder->is_pooled || !is_integer(*holder->of)))
        refuse(fmt::format("the field {} is no integer", name_of(holder->meaning)));
    return given.raw;
}

// A string may lie in a pool, and be wrapped in a type with one field, as a Symbol is.
std::string chunk::text_of(value given) {
    std::string text;
    std::optional<cursor> at = open(given);
    for (unsigned depth = 0; at; ++depth) {
        const type& of = *given.held_by->of;
        if (depth > deepest_nesting || (of.spelt != spelling::string && of.fields.size() != 1))
            at->refuse("a value that should be a string is none");
        if (of.spelt == spelling::string) {
            const std::optional<u64> key = at->string(&text);
            at = key ? find(of, *key) : std::nullopt;
        } else {
            given = {&of.fields.front(), read_field(of.fields.front(), *at, 0)};
            at = open(given);
        }
    }
    return text;
}

record chunk::record_at(const type& of, std::optional<cursor> at) {
    return at ? read_record(of, *at) : record();
}

record chunk::record_of(value given) {
    return given.held_by == nullptr ? record() : record_at(*given.held_by->of, open(given));
}

void for_each_chunk(input_stream& source, diagnostics& messages, const std::function<void(chunk&)>& visit) {
    const size_limit limit(source);
    std::string bytes;
    std::optional<u64> first_open;
    bool has_read = false;
    bool was_open = false;
    for (u64 offset = 0;; offset += bytes.size()) {
        const auto all_read = [&] { return cursor(bytes, source.name(), offset); };
        bytes.clear();
        read_up_to(source, header_size, bytes);
        // An open chunk goes on beyond its size.
        if (bytes.empty() || (was_open && !bytes.starts_with(magic)))
            break;
        if (!bytes.starts_with(magic.substr(0, bytes.size())))
            all_read().refuse("no chunk starts where the one before ends");
        const header next = read_header(all_read());
        was_open = next.is_open;
        if (was_open && !first_open)
            first_open = offset;
        read_up_to(source, static_cast<size_t>(std::min(next.size, largest_chunk)), bytes);
        if (!next.is_readable() || (was_open && bytes.size() < next.size))
            continue;
        if (bytes.size() < next.size)
            all_read().refuse(fmt::format("the file is cut short: the chunk has {} of its {} bytes",
                                          bytes.size(), next.size));
        chunk whole(all_read(), next.clock, static_cast<size_t>(next.metadata_at), limit);
        visit(whole);
        has_read = true;
        messages.progress("Reading the recording", offset + bytes.size(),
                          source.file() != nullptr ? source.stored_size().value_or(0) : 0);
    }
    if (!has_read)
        fail("{}: offset 0: the JFR recording is unfinished, and has no whole chunk\n"
             "Let the JVM exit, or have it write what it has with jcmd PID JFR.dump.",
             source.name());
    if (first_open)
        messages.warn(fmt::format("warning: {}: the recording is unfinished, so the chunk at offset {} lacks "
                                  "some or all of its samples",
                                  source.name(), *first_open));
}

} // namespace opsift::jfr
