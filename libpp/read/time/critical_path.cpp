#include "libpp/read/time/critical_path.h"

#include <algorithm>

namespace opsift {
namespace {

// An exiting thread is no longer recorded when it wakes the one that joins it, or its parent.
constexpr u64 longest_exit_ns = 20'000'000;

// A stretch of time that is still to be filled with what one thread did.
struct errand {
    const life* of = nullptr;
    u64 from = 0;
    u64 to = 0;
    u64 woke_at = 0; // when it woke or forked the thread that the path came from
};

// Records that contradict each other may have two threads wait for one another. A true cause comes before
// its effect or, by a coarse clock, at the same time.
bool leads_in_a_circle(std::span<const errand> pending, const life* waker, u64 time) {
    constexpr size_t most_of_one_time = 64;
    size_t count = 0;
    for (auto at = pending.rbegin(); at != pending.rend() && at->woke_at <= time; ++at)
        if (at->woke_at < time || at->of == waker || ++count > most_of_one_time)
            return true;
    return pending.back().of == waker;
}

} // namespace

critical_path::critical_path(std::span<const life> lives, sleep_test is_sleep)
    : lives_(lives), is_sleep_(std::move(is_sleep)) {
    for (size_t index = 0; index < lives.size(); ++index) {
        const life& each = lives[index];
        if (!each.has_exited)
            continue;
        endings_.push_back({each.tgid, each.end, index});
        const life* leader = life_at(each.tgid, each.end);
        if (const life* parent = leader ? parent_of(*leader) : nullptr; parent && parent->tgid != each.tgid)
            endings_.push_back({parent->tgid, each.end, index});
    }
    std::ranges::sort(endings_);
}

// The last that had begun by then.
const life* critical_path::life_at(i32 tid, u64 time) const {
    const auto next = std::ranges::upper_bound(
        lives_, std::pair(tid, time), {}, [](const life& each) { return std::pair(each.tid, each.begin); });
    return next == lives_.begin() || next[-1].tid != tid ? nullptr : &next[-1];
}

const life* critical_path::parent_of(const life& child) const {
    const life* parent = child.parent_tid ? life_at(*child.parent_tid, child.begin) : nullptr;
    return parent && (parent->begin < child.begin || !parent->parent_tid) ? parent : nullptr;
}

critical_path::cause critical_path::cause_of(const life& waiter, size_t index) const {
    const spell wait = waiter.spell_at(index);
    if (wait.state != thread_state::blocked)
        return {};
    if (const std::optional<waking> woken = waiter.waking_of(index)) {
        const life* waker = woken->waker ? life_at(*woken->waker, woken->time) : nullptr;
        // The tid 0 is written for a waker that has lost its id by exiting.
        if (woken->waker != 0)
            return waker ? cause{waker, std::min(woken->time, waker->end)} : cause{};
    }
    const auto next = std::ranges::upper_bound(endings_, ending{waiter.tgid, wait.to, lives_.size()});
    // A wait that lasts to the end of the thread's life has not been ended by anything.
    if (next == endings_.begin() || index + 1 == waiter.steps.size())
        return {};
    const ending& last = next[-1];
    if (last.tgid != waiter.tgid || last.time <= wait.from || wait.to - last.time > longest_exit_ns ||
        is_sleep_(wait))
        return {};
    return {&lives_[last.exited], last.time};
}

void critical_path::follow(const life& main, const visitor& visit) const {
    // A stack of its own, since thousands of threads may wait for each other in a row.
    std::vector<errand> pending{{&main, main.begin, main.end, ~u64{0}}};
    while (!pending.empty()) {
        const errand next = pending.back();
        const life& thread = *next.of;
        if (next.from >= next.to) {
            pending.pop_back();
        } else if (next.from < thread.begin) {
            const u64 until = pending.back().from = std::min(next.to, thread.begin);
            const life* parent = parent_of(thread);
            if (parent && parent->end >= until)
                pending.push_back({parent, next.from, until, thread.begin});
            else
                visit(thread, {next.from, until, thread_state::unknown});
        } else {
            const size_t index = thread.index_at(next.from);
            spell part = thread.spell_at(index);
            part.from = next.from;
            part.to = std::min(part.to, next.to);
            const cause ended = cause_of(thread, index);
            const bool is_replaced = ended.by != nullptr && ended.time > part.from;
            const bool is_circle = is_replaced && leads_in_a_circle(pending, ended.by, ended.time);
            if (is_replaced)
                part.to = std::min(part.to, ended.time);
            pending.back().from = part.to;
            if (is_circle)
                visit(thread, {part.from, part.to, thread_state::unknown});
            else if (is_replaced)
                pending.push_back({ended.by, part.from, part.to, ended.time});
            else
                visit(thread, part);
        }
    }
}

} // namespace opsift
