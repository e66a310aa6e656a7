// Writes a chunk with any types, events and pools.
#pragma once

#include "libpp/read/jfr/encoding.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::jfr {

// The fields of an event or of a value, in the order of its type's.
struct encoder {
    std::string bytes;

    encoder& number(u64 given);
    encoder& byte(u8 given);
    encoder& text(std::string_view given);
};

struct field_layout {
    std::string_view name;
    std::string_view type;
    bool is_pooled = false;
    bool is_array = false;
};

struct type_layout {
    std::string_view name;
    std::vector<field_layout> fields; // those of an event start with startTime
};

class chunk_writer {
public:
    // The types get their ids in order. They must include those of their fields, even "long".
    explicit chunk_writer(std::vector<type_layout> types) : types_(std::move(types)) {}

    u64 id_of(std::string_view type) const;

    void add_event(std::string_view type, const encoder& fields);
    // Returns its key. Those of each type count from 1.
    u64 add_to_pool(std::string_view type, const encoder& fields);

    std::string finish(const chunk_clock& clock) const;

private:
    struct pool {
        u64 count = 0;
        encoder entries;
    };

    encoder describe_types() const;

    std::vector<type_layout> types_;
    std::string events_;
    std::map<u64, pool> pools_;
};

} // namespace opsift::jfr
