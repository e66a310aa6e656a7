// Reads the records that start in one window of a file, so that many threads can read it at once.
//
// Nothing marks where a record starts. So a window's first record is guessed, as the first place from which
// several headers in a row make sense. Whoever puts the windows together checks that each starts where the
// one before it ended, and has it read again if not.
#pragma once

#include "libpp/read/perf/record_block.h"
#include "libutil++/files/file.h"

namespace opsift::perf {

struct record_window {
    u64 begin = 0; // in the file
    u64 end = 0;
    bool starts_with_record = false;
};

// Where in the file a window's records were found.
struct window_result {
    u64 begin = 0;
    u64 end = 0;
    bool is_last = false; // What follows is the end, damage or a wrapper, which are for a record_stream.
};

// Any thread may call it.
class window_reader {
public:
    // Borrows the table. Records end at `limit`. With `drops_stacks`, copies of the stack are left in the
    // file, and listed in the block. Their samples come as if they had empty ones.
    window_reader(std::shared_ptr<const regular_file> file, u64 limit, const event_table& events,
                  bool drops_stacks);

    // Whether the events have copies that it would pay to skip.
    static bool has_large_stacks(const event_table& events);
    static size_t window_size(bool drops_stacks);
    static size_t block_room(bool drops_stacks) { return window_size(drops_stacks) + 2 * largest_record; }

    u64 limit() const { return limit_; }
    window_result read(const record_window& window, record_block& block) const;

private:
    class filler;

    std::shared_ptr<const regular_file> file_;
    u64 limit_;
    const event_table& events_;
    bool drops_stacks_;
};

} // namespace opsift::perf
