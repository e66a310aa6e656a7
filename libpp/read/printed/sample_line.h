// The line that starts a sample: guest, comm, id, cpu, misc, time of day, time, period, event, payload and
// location, of which -F can drop any. A comm may hold anything, so the line is read outwards from its time or
// its event.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/recording/process/records.h"

#include <optional>
#include <string_view>

namespace opsift::script {

inline constexpr size_t longest_comm = 15;
inline constexpr std::string_view deferred_mark = "DEFERRED CALLCHAIN";

// Borrows the line. What was not printed is empty or `all`.
struct sample_line {
    std::string_view comm;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    std::optional<u64> time; // in nanoseconds
    std::optional<u64> period;
    std::string_view event;
    std::string_view location;  // of the code, with the blanks before it
    std::string_view record;    // from "PERF_RECORD_" or deferred_mark on, if the line is no sample after all
    bool has_full_time = false; // with all the decimals that perf prints

    bool has_numbers() const { return time || period || tid != all || cpu != all; }
    bool has_true_time() const { return time && !perf::is_false_time(*time); }
    std::optional<u64> true_time() const { return has_true_time() ? time : std::nullopt; }
};

// Nothing unless the line has a time, an event or a record.
std::optional<sample_line> parse_sample_line(std::string_view line);

// A line with neither time nor event, whose location is padded as perf does it.
std::optional<sample_line> parse_bare_line(std::string_view line);

// A line with neither time nor event that stands above a call chain.
std::optional<sample_line> parse_title_line(std::string_view line);

// "sched:sched_switch", but not "cycles:uppp".
bool is_tracepoint(std::string_view event);

} // namespace opsift::script
