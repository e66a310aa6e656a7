// Gives the records of an input in blocks, one part after another. The plain records of a file are read by
// all threads; pipes and what is compressed take one. The blocks are the same for any number of threads.
#pragma once

#include "libpp/read/perf/metadata.h"
#include "libpp/read/perf/record_stream.h"
#include "libpp/read/perf/record_window.h"
#include "libutil++/parallel.h"

namespace opsift::perf {

struct record_inputs {
    std::vector<record_run> parts;
    bool can_reopen = false;
    u64 total_size = 0; // 0 if it is not known
};

// Blocks that are to be used up while others are filled. A thread then fills the buffer that it has just
// used, and later uses what it has filled: moving them between the caches of two cores costs as much as
// reading them.
struct used_blocks {
    std::span<record_block> blocks;
    std::function<void(const record_block& block, unsigned worker)> use;
};

class block_reader {
public:
    // Borrows all. See window_reader for `drops_stacks`.
    block_reader(const record_inputs& inputs, metadata& facts, diagnostics& messages, bool drops_stacks);

    record_block new_block() const { return record_block(window_reader::block_room(drops_stacks_)); }

    // Fills and surveys the first blocks, and returns how many: fewer than all only at the end.
    size_t fill(std::span<record_block> blocks, workers pool, used_blocks beside = {});

    u64 bytes_read() const { return read_before_ + (stream_ ? stream_->bytes_read() : 0); }

private:
    void open_next_part();
    size_t fill_from_windows(std::span<record_block> blocks, workers pool, const used_blocks& beside);
    size_t fill_from_stream(std::span<record_block> blocks);
    void leave_rest_to_stream();

    const record_inputs& inputs_;
    metadata& facts_;
    diagnostics& messages_;
    bool drops_stacks_;
    size_t next_part_ = 0;
    u64 read_before_ = 0;
    record_run rest_; // of the part
    std::shared_ptr<const regular_file> file_;
    std::optional<window_reader> windows_;
    std::optional<record_stream> stream_;
};

} // namespace opsift::perf
