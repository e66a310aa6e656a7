// One OProfile sample file, in any layout since 0.9.4 and either byte order: a header, then a hash table
// whose slots are filled in order, so that a reader needs neither its buckets nor its chains.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/parallel.h"

#include <memory>
#include <string>
#include <vector>

namespace opsift {

struct recorded_header {
    u32 version = 0;
    u32 cpu_type = 0;
    u32 event_code = 0;
    u32 unit_mask = 0;
    u32 count = 0;
    bool is_kernel = false;
    bool callee_is_kernel = false;
    double mhz = 0;
    u64 mtime = 0;
    u64 anonymous_start = 0;
    u64 callee_anonymous_start = 0;

    bool operator==(const recorded_header&) const = default;
};

// Keeps a buffer from file to file, so only one thread may use it.
class sample_file_reader {
public:
    // `pool` helps with a large file, which is mostly the only one.
    explicit sample_file_reader(workers pool = {}) : pool_(pool) {}

    // Reads the regular file `name` of the open folder `folder_fd`, whose path is `folder`. Each entry
    // becomes a cell with its key as the offset, and `period` events a sample. Throws if it is damaged.
    recorded_header read(int folder_fd, const std::string& folder, const char* name, u64 period,
                         std::vector<cell>& cells);

private:
    workers pool_;
    std::unique_ptr<char[]> buffer_;
};

} // namespace opsift
