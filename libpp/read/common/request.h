// What every reader is told. Readers do not apply the profile specification: they keep the axes that it
// needs, and a later pass selects, so that an empty selection can say what the input does hold.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/diagnostics.h"
#include "libutil++/parallel.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace opsift {

struct excerpt_request;
class program_source;
class symbol_finder;

// What is asked about time. It costs memory for each sample and each switch, so by default nothing is.
struct time_request {
    bool keeps_times = false;    // each cell says when it was, and so holds one sample or wait
    bool allows_untimed = false; // with keeps_times, samples without times are no error: they have no span
    bool lists_threads = false;  // input::threads, if the input has switches
    std::vector<time_event> offered; // these are added if the input allows

    // read_inputs() takes the rest from the specification.
    std::vector<time_event> demanded;
    bool wants_recorded = true; // false if only events of time are named
    std::vector<i32> tids;      // these two choose the thread of the critical path
    std::vector<i32> tgids;

    bool follows_threads() const { return lists_threads || !offered.empty() || !demanded.empty(); }
    std::set<time_event> events() const {
        std::set<time_event> both(offered.begin(), offered.end());
        both.insert(demanded.begin(), demanded.end());
        return both;
    }
};

// A reader returns a profile with one entry in `inputs`, which all its slices refer to. It throws if it
// cannot honour `time` or `data_addresses`, unless its entry in the table of readers says so beforehand.
struct read_request {
    axes kept;                  // the other axes are added up while reading
    bool wants_stacks = false;  // without it, no cell has callers
    bool wants_inlined = false; // a sample belongs to the innermost inlined function that the input lists
    bool data_addresses = false;
    bool wants_branches = false; // branch records become edges
    bool wants_addresses =
        false;                  // rather than names, where an input has both and says of which build they are
    bool wants_tiers = false;   // where samples have the tier of their code, each tier is an image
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
    time_request timing;

    // For a message; empty if nothing does.
    std::string_view what_needs_times() const {
        return time ? "--time" : timing.keeps_times && !timing.allows_untimed ? "a timeline" : "";
    }
};

} // namespace opsift
