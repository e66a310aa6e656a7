// A sample of a group read has each counter's running total, and stands for what they have risen by.
#pragma once

#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/process/records.h"
#include "libutil++/hash.h"

#include <array>
#include <span>
#include <vector>

namespace opsift::perf {

// A counter's id and, where each thread has a total of its own, the thread.
using counter_key = std::array<u64, 2>;

// Of one of the values in the body of a sample.
counter_key counter_of(size_t member, const counter_values& values, std::string_view body,
                       const attribute& event, const event_table& events);

class running_totals {
public:
    // Totals are to come in the order of time.
    u64 rise_of(const counter_key& counter, u64 total);
    bool has_seen(const counter_key& counter) const { return totals_.contains(counter); }

private:
    hash_map<counter_key, u64, hash_bytes> totals_;
};

// For the oldest sample that perf record --overwrite kept of a group, whose totals also hold all that the
// overwritten samples stood for. If they clearly do, it is cut down to one period of the leader.
void leave_out_overwritten(std::span<u64> totals, u64 period);

// The reads of a ring buffer that was written backwards, where a sample comes before the one that it is
// measured from.
class backward_reads {
public:
    struct value {
        counter_key counter;
        u64 total = 0;
    };

    // For the one thread that scans. The leader's value is the first.
    void add(moment clock, u64 period, std::span<const value> values);
    // Once all have been added.
    void finish();

    // Then for any thread: what each of that sample's counters rose by.
    std::span<const u64> rises_at(moment clock) const;

private:
    struct read {
        moment clock;
        u64 period = 0;
        size_t first = 0;
        size_t count = 0;
    };

    std::vector<read> reads_;
    std::vector<counter_key> counters_;
    std::vector<u64> amounts_; // totals, and then rises
};

} // namespace opsift::perf
