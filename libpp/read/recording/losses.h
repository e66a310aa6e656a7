// What perf lost while it recorded, which it tells twice. A LOST record has what a ring buffer dropped, under
// the id of whichever event wrote to it next. From perf 6.1 on, closing LOST_SAMPLES records have the same
// losses by the event that suffered them. So the two are never added, and all events go by the same kind.
#pragma once

#include "libutil++/ids.h"

#include <map>

namespace opsift::perf {

class loss_table {
public:
    // `owner` is an event or an id, as the reader likes.
    void add_of_buffer(u64 owner, u64 count) { by_buffers_.add(owner, count); }
    void add_of_counter(u64 owner, u64 count) { by_counters_.add(owner, count); }

    // The kind with the larger sum.
    const std::map<u64, u64>& by_owner() const {
        return by_buffers_.sum > by_counters_.sum ? by_buffers_.counts : by_counters_.counts;
    }

private:
    struct tally {
        std::map<u64, u64> counts;
        u64 sum = 0;

        void add(u64 owner, u64 count) {
            counts[owner] += count;
            sum += count;
        }
    };
    tally by_buffers_;
    tally by_counters_;
};

} // namespace opsift::perf
