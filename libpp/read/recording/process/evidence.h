// What inodes and file times show about a file that a recording names without a build id.
//
// Records carry the time since boot, files the time of day. Only the recording's own file ties the two
// together, and it may have been copied or touched. So all that is known of a moment is a bound, and a bound
// that is too wide only leaves a change unnoticed.
#pragma once

#include "libpp/model/image.h"
#include "libutil++/files/file_status.h"

#include <optional>

namespace opsift::perf {

// Times of day are in nanoseconds since 1970; the others are those of records.
class recording_period {
public:
    // Of the recording's file; nothing for a pipe.
    explicit recording_period(const std::optional<file_times>& file);

    // The times of its first and last records. `is_perfs_file` says that it is in the form that perf wrote.
    void set_span(u64 first, u64 last, bool is_perfs_file);

    // The recording was over by then.
    std::optional<i64> end() const { return end_; }
    // The latest and the earliest time of day that a record's time can stand for.
    std::optional<i64> latest(u64 time) const;
    std::optional<i64> earliest(u64 time) const;
    // The same by the present boot's clock, if that fits the file's times. perf's clock may drift from it.
    std::optional<i64> likely(u64 time) const;

    // Whether a time of day is known to lie within the recording.
    bool holds(i64 time_of_day) const;
    // Before the span is known: whether it may lie within it, more than `elapsed` after its first record.
    bool may_hold_after(i64 time_of_day, u64 elapsed) const;

private:
    std::optional<i64> created_;
    std::optional<i64> end_;
    i64 boot_ = 0; // when the monotonic clock read 0
    u64 first_ = 0;
    u64 last_ = 0;
    bool is_original_ = false; // the file was made before the first record was
};

// How the file that was `mapped`, at the time of day `by` or before, differs from the one `found`.
file_change change_of(const file_identity& mapped, const file_status& found, std::optional<i64> by);

// The time of day at which a clock such as CLOCK_MONOTONIC read 0.
i64 start_of_clock(int clock);

} // namespace opsift::perf
