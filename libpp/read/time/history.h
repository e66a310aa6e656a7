// What a recording says of the course of each thread, as it was recorded: in no order, and perhaps with
// records lost or doubled. A reader fills it only if a report asks about time.
#pragma once

#include "libpp/model/profile.h"

#include <deque>
#include <functional>
#include <vector>

namespace opsift {

// A cell without its cost, which samples and waits refer to.
enum class spot_id : u32 {};

struct spot {
    slice_key key;
    u64 offset = 0;
    stack_id callers = no<stack_id>;

    // An archive has kept only the time and the period of its samples.
    bool is_left_out() const { return key.image == no<image_id>; }
};

// Marks of one time are sorted in this order, which is that of a wait.
enum class mark_kind : u8 {
    switch_sample, // its value is the spot of the wait that follows
    preempted,     // switched out while it could still run
    blocks,
    woken, // its value is the tid of the waker
    runs,
    unknown, // no record says so
};

// A step in a thread's history. There are four for each wait, so it is packed into twelve bytes.
class mark {
public:
    static constexpr u32 no_value = (1U << 28) - 1;

    // `is_traced` says that it comes from sched_switch, which only stands in for switch records.
    mark(u64 time, mark_kind kind, u32 value = no_value, bool is_traced = false)
        : low_(static_cast<u32>(time)), high_(static_cast<u32>(time >> 32)),
          rest_(static_cast<u32>(kind) << 29 | (is_traced ? 1U << 28 : 0) | std::min(value, no_value)) {}

    u64 time() const { return u64{high_} << 32 | low_; }
    mark_kind kind() const { return static_cast<mark_kind>(rest_ >> 29); }
    bool is_traced() const { return (rest_ >> 28 & 1) != 0; }
    u32 value() const { return rest_ & no_value; }

    bool operator<(const mark& other) const {
        return time() != other.time() ? time() < other.time() : rest_ < other.rest_;
    }

private:
    u32 low_;
    u32 high_;
    u32 rest_;
};

struct timed_sample {
    u64 time = 0;
    u64 period = 0;
    spot_id at{};
    u32 order = 0; // among samples of one time
};

// All that bears one tid, which several threads may have had in turn.
struct thread_log {
    i32 tid = 0;
    i32 tgid = all;           // by the first record that it wrote itself; `all` if there is none
    u64 first_time = ~u64{0}; // of that record
    // A deque grows without a second copy, and gives its memory back while it is read.
    std::deque<mark> marks;
    std::vector<timed_sample> samples;

    void note_record(i32 process, u64 time) {
        if (time < first_time || (time == first_time && process < tgid)) {
            first_time = time;
            tgid = process;
        }
    }
};

struct life_change {
    // `listed`: it was there before the recording began.
    enum class kind : u8 { listed, fork, exec, exit };

    i32 tid = 0;
    u64 time = 0;
    kind what{};
    i32 tgid = 0;
    i32 parent_tid = 0;

    auto operator<=>(const life_change&) const = default;
};

// Records were lost just before this time, when this thread was the first to write one again.
struct record_loss {
    u64 time = 0;
    i32 tid = 0;

    auto operator<=>(const record_loss&) const = default;
};

// The name and the program that a thread has had since some time. Its key lacks the event and the image.
struct thread_identity {
    slice_key key;
    std::string name;
    u64 until = 0;
};

struct history {
    std::string name; // of the input
    u64 begin = 0;    // the times of its first and last records
    u64 end = 0;
    u64 first_sample = 0;            // what time windows count from
    std::vector<thread_log> threads; // by tid
    std::vector<life_change> changes;
    std::vector<record_loss> losses;
    id_vector<spot_id, spot> spots;
    std::function<thread_identity(i32 tgid, i32 tid, u64 time)> identify;

    bool has_switch_records = false;
    bool has_traced_switches = false;
    bool has_switch_samples = false;
    bool has_wakings = false;
    bool is_machine_wide = false;
    bool lacks_threads = false; // it is an archive's, which has only those that were selected

    // In ring buffers that were overwritten, what came before the oldest switch that is left is gone.
    u64 start_of_overwritten() const {
        u64 start = end;
        for (const thread_log& log : threads)
            start = std::min(start, log.first_time);
        return start;
    }
};

} // namespace opsift
