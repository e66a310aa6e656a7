#include "libpp/read/recording/process/evidence.h"

#include <algorithm>
#include <ctime>

namespace opsift::perf {
namespace {

constexpr i64 second = 1'000'000'000;
// File times come from a clock that moves once a tick.
constexpr i64 longest_tick = second / 100;

// The times in a damaged file can be anything.
i64 between(u64 from, u64 to) {
    constexpr u64 longest = u64{1} << 61;
    return to > from ? static_cast<i64>(std::min(to - from, longest)) : 0;
}

i64 read_clock(int clock) {
    timespec now{};
    ::clock_gettime(clock, &now);
    return now.tv_sec * second + now.tv_nsec;
}

} // namespace

i64 start_of_clock(int clock) {
    const i64 time_of_day = read_clock(CLOCK_REALTIME);
    return time_of_day - read_clock(clock);
}

recording_period::recording_period(const std::optional<file_times>& file) {
    if (!file)
        return;
    // A time from before the file was there has been set by hand, or by a copy.
    if (file->created == 0 || file->modified < file->created) {
        end_ = file->changed;
        return;
    }
    created_ = file->created;
    end_ = std::min(file->modified, file->changed);
}

void recording_period::set_span(u64 first, u64 last, bool is_perfs_file) {
    boot_ = start_of_clock(CLOCK_MONOTONIC);
    first_ = first;
    last_ = last;
    // A copy is written in less time than was recorded.
    is_original_ = is_perfs_file && created_ && end_ && last > first &&
                   *end_ - *created_ > between(first, last) + longest_tick;
}

std::optional<i64> recording_period::latest(u64 time) const {
    return end_ && is_original_ ? *end_ + longest_tick - between(time, last_) : end_;
}

std::optional<i64> recording_period::earliest(u64 time) const {
    if (!is_original_ || !created_ || time < first_)
        return std::nullopt;
    // A copy that was touched later looks like an original. The clock shows it up, until the next boot.
    return std::min(*created_ + between(first_ + longest_tick, time),
                    boot_ + between(0, time) - 2 * longest_tick);
}

std::optional<i64> recording_period::likely(u64 time) const {
    if (!is_original_ || boot_ + between(0, first_) < created_ ||
        boot_ + between(0, last_) - longest_tick > end_)
        return std::nullopt;
    return boot_ + between(0, time);
}

bool recording_period::holds(i64 time_of_day) const {
    // perf takes up to a second to finish. More than that, and the file was touched.
    return is_original_ && created_ && time_of_day > *created_ && time_of_day <= end_ &&
           time_of_day - second < std::max(earliest(last_), likely(last_));
}

bool recording_period::may_hold_after(i64 time_of_day, u64 elapsed) const {
    return created_ && time_of_day <= end_ && time_of_day - *created_ > between(0, elapsed);
}

file_change change_of(const file_identity& mapped, const file_status& found, std::optional<i64> by) {
    const file_times& times = found.times;
    // Whatever writes to a file or puts it in place moves this time too. The others can be set.
    const bool is_touched = by && times.changed > *by;
    if (mapped.is_known() && !is_same_file(mapped, found) && (found.has_plain_inode || is_touched))
        return file_change::replaced;
    if (!is_touched)
        return file_change::none;
    if (found.has_plain_inode && times.created > *by)
        return file_change::replaced;
    // cp -p leaves a time from before the inode was made. A new link, as in perf's cache, changes no byte.
    // Nor does removing it again. Packages have old times too, but are never written over.
    const bool is_copied_over =
        found.has_plain_inode && times.modified < times.created && found.links == 1 && !found.is_packaged;
    const bool is_written = times.modified > *by && times.modified <= times.changed;
    return is_written || is_copied_over ? file_change::modified : file_change::none;
}

} // namespace opsift::perf
