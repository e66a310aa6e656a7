// The names, lines and unwind rules that a JIT compiler gave to its code, from a perf map or a jitdump file.
#pragma once

#include "libpp/read/recording/process/address_map.h"
#include "libpp/read/recording/process/jit_lines.h"
#include "libpp/read/recording/process/timeline.h"
#include "libutil++/diagnostics.h"
#include "libutil++/string_pool.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::perf {

struct jit_place {
    u64 address = 0;
    std::string_view name; // empty if there is none
    std::string_view file;
    u32 line = 0;
};

struct jit_frames {
    std::string_view eh_frame;
    // From the start of the code.
    u64 eh_frame_at = 0;
    u64 within = 0;
};

class jit_code {
public:
    // These warn of what they cannot read, and keep the rest: a process that is killed leaves its files cut.
    static jit_code read_map(const std::string& path, diagnostics& messages);
    // Unless the samples' clock is the monotonic one, times cannot be compared and later code wins.
    static jit_code read_dump(const std::string& path, bool has_monotonic_samples, diagnostics& messages);

    // What to file a sample under: its address, or, where that is not enough to tell the code, a number that
    // no user address equals. Either rises by one with the address.
    u64 offset_of(u64 address, u64 time) const;

    jit_place describe(u64 offset) const;
    std::optional<jit_frames> frames_at(u64 offset) const;

private:
    struct piece {
        u64 start = 0;
        u64 size = 0;
        u64 time = 0;
        std::string_view name;
        size_t first_row = 0;
        size_t row_count = 0;
        std::string_view eh_frame;
    };
    class dump_reader;

    // Null if no code is there.
    const piece* piece_at(u64 offset, u64& within) const;
    void add(const piece& code);
    void remove(u64 start, u64 size, u64 time);

    bool has_times_ = false;
    string_pool text_;
    std::vector<piece> pieces_;
    std::vector<jit_line> rows_;
    address_map map_;
    timeline<map_version> versions_;
};

} // namespace opsift::perf
