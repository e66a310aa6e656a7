// A recording is a run of chunks, each whole in itself: events, the pools of values that they refer to by
// key, and the metadata that describes both. The pools are only indexed; a value is decoded when it is asked
// for.
#pragma once

#include "libpp/read/common/size_limit.h"
#include "libpp/read/jfr/metadata.h"
#include "libutil++/diagnostics.h"
#include "libutil++/files/input_stream.h"

#include <functional>
#include <optional>
#include <utility>

namespace opsift::jfr {

// What a field holds. Equal values of one chunk mean the same.
struct value {
    const field* held_by = nullptr; // null if the type has no such field
    u64 raw = 0;                    // an integer or a key; of anything else, its position

    bool operator==(const value&) const = default;
    template <class State>
    friend State AbslHashValue(State state, const value& hashed) {
        return State::combine(std::move(state), hashed.held_by, hashed.raw);
    }
};

struct record {
    const type* of = nullptr; // null for a null reference, all of whose fields are missing
    std::array<u64, role_count> raws{};

    value operator[](role which) const {
        const auto at = static_cast<size_t>(which);
        return {of == nullptr ? nullptr : of->by_role[at], raws[at]};
    }
};

// Reads a value of that type, which has fields.
record read_record(const type& of, cursor& at);

// Whatever reads it throws, with the offset, if it is damaged.
class chunk {
public:
    // Borrows the bytes, which start with the header.
    chunk(const cursor& bytes, const chunk_clock& clock, size_t metadata_at, const size_limit& limit);

    const chunk_clock& clock() const { return clock_; }
    const type* type_with_id(u64 id) const { return types_.find(id); }

    // Calls visit(type, cursor at its fields) for each event, but the metadata and the pools.
    template <class Visit>
    void for_each_event(Visit visit) {
        for (cursor rest = events(); rest.left() > 0;) {
            cursor body = take_event(rest);
            const u64 id = body.number();
            if (const type* of = id > pools_id ? types_.find(id) : nullptr)
                visit(*of, body);
            else if (id > pools_id)
                has_unknown_events_ = true;
        }
    }

    // What is missing or null is 0, empty, or has no fields.
    u64 number_of(value given) const;
    std::string text_of(value given);
    record record_of(value given);
    // The first of an array's records, `most` at most.
    template <class Visit>
    void for_each_record(value array, size_t most, Visit visit) {
        if (array.held_by == nullptr)
            return;
        cursor at = open_array(array);
        for (size_t left = std::min(at.count(), most); left > 0; --left)
            visit(array.held_by->is_pooled
                      ? record_at(*array.held_by->of, find(*array.held_by->of, at.number()))
                      : read_record(*array.held_by->of, at));
    }

    // Sound JVMs have been known to write both, and the JDK's own reader goes on too.
    bool has_unknown_events() const { return has_unknown_events_; }
    bool has_unknown_keys() const { return has_unknown_keys_; }

    [[noreturn]] void refuse(std::string_view reason) const { bytes_.refuse(reason); }

private:
    struct extent {
        u32 from = 0;
        u32 to = 0;
    };

    static cursor take_event(cursor& rest);
    static cursor metadata_body(const cursor& bytes, size_t at);
    static record record_at(const type& of, std::optional<cursor> at);

    cursor from(u64 position) const { return bytes_.part(static_cast<size_t>(position), bytes_.left()); }
    cursor events() const { return from(header_size); }
    void index_pools(cursor body, const size_limit& limit);
    std::optional<cursor> find(const type& of, u64 key);
    std::optional<cursor> open(value given);
    cursor open_array(value given) const;

    cursor bytes_;
    chunk_clock clock_;
    metadata types_;
    hash_map<std::pair<const type*, u64>, extent> pooled_;
    u64 bytes_looked_up_ = 0;
    bool has_unknown_events_ = false;
    bool has_unknown_keys_ = false;
};

// Only one chunk is in memory at a time. Warns of those that the JVM has not finished.
void for_each_chunk(input_stream& source, diagnostics& messages, const std::function<void(chunk&)>& visit);

} // namespace opsift::jfr
