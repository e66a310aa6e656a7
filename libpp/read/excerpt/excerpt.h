// An excerpt is an input written anew in its own format, with only the samples that a specification selects
// and what it takes to name them: nothing of other processes, no registers and no stack memory.
#pragma once

#include "libpp/spec/selector.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/files/output.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace opsift {

struct excerpt_facts {
    u64 delay_ns = 0; // from the input's first sample to the excerpt's
    bool has_kernel_addresses = false;
    bool lacks_threads = false;          // of a recording with switches
    std::vector<std::string> side_files; // those of the input's that it needs
};

// A reader that is asked for an excerpt has one thread, and a file that it can open again.
struct excerpt_request {
    const selector& wanted;
    std::span<const image* const> images; // that the selected samples and their stacks lie in
    output& out;
    std::string scratch; // paths that start with this are free to use, and are removed by the caller
    excerpt_facts result;
};

// Finds excerpt_facts::delay_ns.
class first_times {
public:
    void add(u64 time, bool is_kept) {
        of_all_ = std::min(of_all_, time);
        of_kept_ = is_kept ? std::min(of_kept_, time) : of_kept_;
    }
    u64 delay() const { return of_kept_ == ~u64{0} ? 0 : of_kept_ - of_all_; }

private:
    u64 of_all_ = ~u64{0};
    u64 of_kept_ = ~u64{0};
};

// Whether the text has a number that could be an address in a 64-bit kernel.
bool has_kernel_address(std::string_view bytes);

// Writes what is left of it to a plain file, which can be read again.
void save_stream(input_stream& source, const std::string& path);

} // namespace opsift
