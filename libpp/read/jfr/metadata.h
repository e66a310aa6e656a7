// The types of a chunk. Their ids and fields differ among JDKs, and values have no length, so nothing else in
// a chunk can be read without them.
#pragma once

#include "libpp/read/jfr/encoding.h"
#include "libutil++/hash.h"

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::jfr {

// Of elements in the metadata, and of values in values.
inline constexpr unsigned deepest_nesting = 32;

// The fields that we ever look at. All others are passed over unseen.
enum class role : u8 {
    start_time,
    duration,
    event_thread,
    sampled_thread,
    stack_trace,
    weight,
    tlab_size,
    allocation_size,
    sampling_period,
    lost_samples,
    amount,
    id,
    name,
    value,
    pid,
    java_name,
    os_name,
    os_thread_id,
    truncated,
    frames,
    method,
    line_number,
    type,
    descriptor,
    other,
};

inline constexpr size_t role_count = static_cast<size_t>(role::other) + 1;

std::string_view name_of(role which);

enum class spelling : u8 { fields, number, byte, four_bytes, eight_bytes, string };

struct type;

struct field {
    const type* of = nullptr;
    role meaning = role::other;
    bool is_pooled = false; // it holds the key of a value in its type's pool
    bool is_array = false;
};

struct type {
    u64 id = 0;
    std::string_view name;
    spelling spelt = spelling::fields;
    std::vector<field> fields;
    std::array<const field*, role_count> by_role{};
};

class metadata {
public:
    // From the body of the metadata event.
    explicit metadata(cursor body);
    metadata(const metadata&) = delete;
    metadata& operator=(const metadata&) = delete;

    const type* find(u64 id) const {
        const auto found = indexes_.find(id);
        return found == indexes_.end() ? nullptr : &types_[found->second];
    }

private:
    std::string_view read_name(cursor& body) const;
    void read_element(cursor& body, std::string_view parent, unsigned depth);

    std::vector<std::string> strings_;
    std::vector<type> types_;
    hash_map<u64, size_t> indexes_;
    std::vector<std::vector<u64>> field_types_; // the ids, until all types are known
    size_t elements_ = 0;
};

} // namespace opsift::jfr
