// The scheduler's tracepoints name other tasks than the one that hit them: the next to run, the one that is
// woken. An excerpt keeps their ids, and has "?" for their names.
#pragma once

#include "libutil++/ids.h"

#include <bit>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// The fields PREFIXcomm of one tracepoint that have a field PREFIXpid.
class task_name_fields {
public:
    // As tracefs describes the tracepoint.
    explicit task_name_fields(std::string_view format);

    void blot_out_others(std::span<char> raw, i32 own_tid, std::endian order) const;

private:
    struct named_task {
        size_t tid_at = 0;
        size_t name_at = 0;
        size_t name_size = 0;
        bool is_reference = false; // the field holds the name's offset and size
    };

    std::vector<named_task> tasks_;
};

// The same for a line that perf script printed for such a tracepoint, whose text starts at `from`.
void blot_out_other_tasks(std::string& line, size_t from, i32 own_tid);

} // namespace opsift
