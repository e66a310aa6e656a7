// What a page holds of one event.
#pragma once

#include "libpp/report/page/class_parts.h"
#include "libpp/report/page/pruned_tree.h"

namespace opsift {

// A page may have to join neighbouring windows. After its last bucket comes one for what has no time.
struct time_buckets {
    size_t windows = 0;
    size_t width = 1; // in windows

    size_t count() const { return chunk_count(windows, width); }
    size_t of(span_id when) const {
        return windows == 0 || when == no<span_id> ? count() : index_of(when) / width;
    }
};

// The weight of one stack, in one part and bucket.
struct stack_cost {
    u64 position = 0; // (node * parts + part) * (buckets + 1) + bucket
    u64 weight = 0;
};

struct call_cost {
    u32 caller = 0; // keys
    u32 callee = 0;
    u32 part = 0;
    u64 weight = 0;
};

struct event_costs {
    std::vector<stack_cost> stacks; // by position
    // The heaviest calls that the tree does not have, first: a session's edges, by part; or if the tree has
    // gaps, those of the whole stacks, in all parts together.
    std::vector<call_cost> calls;
    size_t calls_left_out = 0;
    std::vector<std::pair<u32, u64>> inclusive; // if the tree has gaps: each key's, in the whole stacks
};

// Borrows all.
struct page_layout {
    const report& built;
    const line_tree& whole;
    const pruned_tree& tree;
    const class_parts& parts;
    time_buckets buckets;
};

event_costs cost_event(const page_layout& page, measure_id of, size_t most_calls, workers pool);

} // namespace opsift
