// The state of each thread at each moment of its life, worked out from a history.
#pragma once

#include "libpp/read/time/history.h"
#include "libutil++/parallel.h"

#include <span>

namespace opsift {

enum class thread_state : u8 { running, runnable, blocked, unknown };

// A part of a life in one state. It may be empty.
struct spell {
    u64 from = 0;
    u64 to = 0;
    thread_state state{};
    spot_id at = no<spot_id>; // where it waited, if that was sampled
};

// A sched_waking record that ended a wait.
struct waking {
    u64 time = 0;
    std::optional<i32> waker; // nothing for an interrupt
};

struct life {
    i32 tgid = 0;
    i32 tid = 0;
    u64 begin = 0;
    u64 end = 0;
    std::optional<i32> parent_tid; // if its fork was recorded
    bool has_exited = false;
    u64 last_record = 0;
    std::deque<mark> steps;                // each begins a spell, the first at `begin`
    std::span<const timed_sample> samples; // by time

    spell spell_at(size_t index) const;
    // Nothing unless that spell is blocked until such a record.
    std::optional<waking> waking_of(size_t index) const;
    // The first spell that ends after that time, or else the last.
    size_t index_at(u64 time) const;
    // How often it was switched out.
    u64 switches_between(u64 from, u64 to) const;
};

void sort_samples(history& recorded, workers pool);

// Of those that are sorted; `to` is not included.
std::span<const timed_sample> samples_between(std::span<const timed_sample> samples, u64 from, u64 to);

// Takes the history's marks. The lives borrow its samples, which must be sorted, and are in the order of
// their tids and then of time.
std::vector<life> find_lives(history& recorded, workers pool);

} // namespace opsift
