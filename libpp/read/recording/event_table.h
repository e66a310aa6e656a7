// The events of a perf.data: how each lays out its records, and which event a record is of.
#pragma once

#include "libpp/read/recording/wire.h"
#include "libutil++/hash.h"

#include <vector>

namespace opsift::perf {

inline constexpr u32 no_event = ~u32{0};

enum event_kind : u32 { hardware_event, software_event, tracepoint_event };
// The config of the software event that BPF programs write to.
inline constexpr u64 bpf_output = 10;
inline constexpr u64 context_switches = 3;

// What we need of a perf_event_attr.
struct attribute {
    u32 type = 0;
    u64 config = 0;
    u64 rate = 0; // a period, or hertz
    u64 fields = 0;
    u64 read_format = 0;
    u64 branch_type = 0;
    u64 register_mask = 0;
    u32 stack_size = 0;  // of the copy
    u16 most_frames = 0; // 0 for the system's limit
    bool is_frequency = false;
    bool is_inherited = false;
    bool has_trailers = false; // records other than samples end in a time and ids
    bool flags_execs = false;
    bool excludes_user_chain = false;
    bool records_switches = false;
    bool has_monotonic_clock = false;
    bool is_backward = false; // its ring buffers are written newest first, as by perf record --overwrite

    // Where fields lie in the body of a sample, if it has them, and where those of fixed size end.
    u8 ip_at = 0;
    u8 tid_at = 0;
    u8 time_at = 0;
    u8 address_at = 0;
    u8 id_at = 0;
    u8 cpu_at = 0;
    u8 period_at = 0;
    u8 fixed_size = 0;

    bool has(u64 any_of) const { return (fields & any_of) != 0; }
    // For a moment: it rises with time within a ring buffer.
    u64 order_at(u64 position) const { return is_backward ? ~position : position; }
};

// An attribute of any size.
attribute parse_attribute(std::string_view bytes, std::endian order);

struct trailer {
    u32 event = 0;
    u64 time = 0;
    size_t size = 0; // it may be more than a damaged record has
};

// The running totals in a sample of a group read.
struct counter_values {
    size_t count = 0;
    size_t first_at = 0; // in the sample's body
    size_t stride = 0;
    size_t id_after = 0; // from a value to its id; 0 without ids
    size_t end = 0;      // beyond the body's end if that is too short
};

counter_values counter_values_in(std::string_view body, const attribute& event, std::endian order);

class event_table {
public:
    explicit event_table(std::endian order) : order_(order) {}

    // `ids` is the bytes of an array.
    void add(const attribute& event, std::string_view ids);

    std::endian order() const { return order_; }
    size_t size() const { return events_.size(); }
    const attribute& operator[](u32 event) const { return events_[event]; }

    // Whether changes and samples can be put in order by their times.
    bool is_timed() const { return is_timed_; }
    bool flags_execs() const { return flags_execs_; }
    bool has_backward_event() const { return has_backward_event_; }

    // These return no_event for an id that is not known.
    u32 event_of_id(u64 id) const {
        if (id == 0 || events_.size() == 1)
            return events_.empty() ? no_event : 0;
        const auto known = ids_.find(id);
        return known == ids_.end() ? no_event : known->second;
    }
    u32 event_of_sample(std::string_view body) const {
        return events_.size() == 1 ? 0 : event_of_id(events_.empty() ? 0 : id_of_sample(body));
    }

    // 0 if it has none.
    u64 id_of_sample(std::string_view body) const {
        const attribute& first = events_.front();
        if (!first.has(field::id | field::identifier) || body.size() < first.id_at + sizeof(u64))
            return 0;
        return load<u64>(body.data() + first.id_at, order_);
    }

    trailer trailer_of(std::string_view body) const;

private:
    std::endian order_;
    std::vector<attribute> events_;
    hash_map<u64, u32> ids_;
    bool is_timed_ = true;
    bool flags_execs_ = false;
    bool has_backward_event_ = false;
};

} // namespace opsift::perf
