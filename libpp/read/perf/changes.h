// The records that change processes, held back until no earlier one can come, and then applied in order.
#pragma once

#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/recording.h"

#include <string>
#include <vector>

namespace opsift::perf {

// The size of the fixed part of such a record's body; 0 for any other type.
size_t change_size(record_type type);

class change_queue {
public:
    // The body must have change_size() bytes, and is without its trailer. `is_made_up` says that perf wrote
    // the record for something that was there before the recording began.
    void add(const record& change, moment clock, bool is_made_up);

    void apply_until(u64 time, const event_table& events, recording& target);

private:
    struct entry {
        moment clock;
        record_type type{};
        u16 misc = 0;
        bool is_made_up = false;
        std::string body;
    };

    static void apply(const entry& change, const event_table& events, recording& target);

    std::vector<entry> heap_; // the earliest first
};

} // namespace opsift::perf
