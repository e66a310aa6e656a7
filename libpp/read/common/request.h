// What every reader is told. Readers do not apply the profile specification: they keep the axes that it
// needs, and a later pass selects, so that an empty selection can say what the input does hold.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/diagnostics.h"
#include "libutil++/parallel.h"

#include <optional>
#include <string>
#include <vector>

namespace opsift {

struct excerpt_request;
class program_source;
class symbol_finder;

// Nanoseconds from the input's first sample. `from` is included, `to` is not.
struct time_window {
    u64 from = 0;
    u64 to = ~u64{0};
};

// A reader returns a profile with one entry in `inputs`, which all its slices refer to. It throws if it
// cannot honour `time` or `data_addresses`, unless its entry in the table of readers says so beforehand.
struct read_request {
    axes kept;                  // the other axes are added up while reading
    bool wants_stacks = false;  // without it, no cell has callers
    bool wants_inlined = false; // a sample belongs to the innermost inlined function that the input lists
    bool data_addresses = false;
    bool skips_damaged = false; // a session's files and folders that cannot be read only draw warnings
    std::optional<time_window> time;
    std::string archive;                   // goes into the input and each of its images
    std::optional<file_times> input_times; // of the file that is read, unless it is a pipe
    workers pool;
    diagnostics* messages = nullptr;       // never null
    program_source* programs = nullptr;    // for unwinding, data addresses and JIT maps; null in some tests
    symbol_finder* symbols = nullptr;      // for inputs that drop frames by name; null in some tests
    std::vector<std::string> named_events; // those that the specification asks for, if it names any
    bool weighs_by_samples = false;        // the user said so, and periods need not add up
    excerpt_request* excerpt = nullptr;    // the reader of an input that is no session also writes this
};

} // namespace opsift
