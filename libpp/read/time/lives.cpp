// A thread's records should alternate: out, in, out, in. Where they do not, some are lost or doubled, and
// what lies between the last record that fits and the next is unknown. The exceptions are habits of the
// kernel: it may write a switch out twice, and a sample may fall just outside the time that its thread ran.
#include "libpp/read/time/lives.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace opsift {
namespace {

using enum mark_kind;

constexpr u64 longest_switch_ns = 100'000;
constexpr u64 never = ~u64{0};

bool is_switch_out(mark_kind kind) {
    return kind == preempted || kind == blocks;
}

bool is_waiting(mark_kind kind) {
    return is_switch_out(kind) || kind == woken;
}

// Follows the records of one tid in the order of time.
class life_tracker {
public:
    life_tracker(const history& recorded, thread_log& log, std::span<const life_change> changes)
        : recorded_(recorded), log_(log), changes_(changes), tgid_(log.tgid) {}

    std::vector<life> run() && {
        std::deque<mark>& marks = log_.marks;
        const bool is_listed = !changes_.empty() && changes_.front().what == life_change::kind::listed;
        if (tgid_ == all && !changes_.empty())
            tgid_ = changes_.front().tgid;
        if (tgid_ == all)
            return {}; // It was only woken, by a thread that was recorded.

        for (; !marks.empty(); marks.pop_front()) {
            catch_up(marks.front().time());
            start_with_switch_in();
            follow(marks.front());
        }
        catch_up(never);
        // It would have left a record if it had run. A machine has hundreds like it, which nobody asks about.
        if (lives_.empty() && is_listed && !recorded_.is_machine_wide)
            begin_life(recorded_.begin, blocks);
        if (is_alive_)
            end_life(recorded_.end, false);
        hand_out_samples();
        return std::move(lives_);
    }

private:
    mark_kind state() const { return lives_.back().steps.back().kind(); }
    u64 within_recording(u64 time) const { return std::clamp(time, recorded_.begin, recorded_.end); }

    // The changes and samples that come before the marks of that time.
    void catch_up(u64 time) {
        for (;;) {
            const bool has_change =
                !changes_.empty() &&
                (changes_.front().time < time || time == never ||
                 (changes_.front().time == time && changes_.front().what != life_change::kind::exit));
            const u64 sampled = next_sample_ < log_.samples.size() ? log_.samples[next_sample_].time : never;
            if (has_change && changes_.front().time <= sampled) {
                follow(changes_.front());
                changes_ = changes_.subspan(1);
            } else if (sampled < time && sampled <= recorded_.end) {
                follow_sample(sampled);
                ++next_sample_;
            } else {
                return;
            }
        }
    }

    // Marks of one time are sorted for a thread that is running. One that waits must first come back.
    void start_with_switch_in() {
        std::deque<mark>& marks = log_.marks;
        if (marks.front().kind() >= woken || !is_alive_ || !is_waiting(state()))
            return;
        const u64 time = marks.front().time();
        constexpr size_t most_of_one_time = 16;
        for (size_t at = 1; at < std::min(marks.size(), most_of_one_time) && marks[at].time() == time; ++at)
            if (marks[at].kind() == runs)
                return static_cast<void>(
                    std::rotate(marks.begin(), marks.begin() + at, marks.begin() + at + 1));
    }

    void follow(const life_change& change) {
        using kind = life_change::kind;
        const u64 time = within_recording(change.time);
        if (change.what == kind::fork) {
            if (is_alive_ && lives_.back().parent_tid && lives_.back().begin == time)
                return;
            if (is_alive_)
                end_without_exit(time);
            tgid_ = change.tgid;
            begin_life(time, preempted).parent_tid = change.parent_tid;
        } else if (change.what == kind::exec) {
            // Another thread's exec ends the first, whose id it takes.
            if (!is_alive_ && !lives_.empty())
                begin_life(time, runs);
            follow_sample(time);
        } else if (change.what == kind::exit && is_there(runs)) {
            end_life(time, true);
        }
    }

    void follow(const mark& next) {
        const u64 time = within_recording(next.time());
        const mark_kind kind = next.kind();
        // A thread may be woken before it has got as far as waiting.
        if (kind == woken && lives_.empty() && recorded_.has_switch_records && log_.marks.size() > 1 &&
            log_.marks[1].kind() != runs)
            return;
        if (!is_there(kind == runs || kind == woken ? blocks : runs) || (kind == woken && state() == runs))
            return;
        const u64 before = lives_.back().last_record;
        hear(time);
        if (kind == switch_sample) {
            resume(time);
            // Of two stacks at one time, nothing tells which is the last.
            const bool is_in_doubt = std::exchange(spot_time_, time) == time && !is_next_spot(next.value());
            next_spot_ = is_in_doubt ? mark::no_value : next.value();
        } else if (kind == woken) {
            if (state() == blocks || state() == unknown)
                enter(time, woken, next.value());
        } else if (kind == runs) {
            if (state() == runs && before < time)
                enter(before, unknown);
            enter(time, runs);
            next_spot_ = mark::no_value;
        } else if (const u32 at = std::exchange(next_spot_, mark::no_value); !is_waiting(state())) {
            enter(time, kind, at);
        }
    }

    bool is_next_spot(u32 value) const {
        const auto content = [&](u32 id) {
            const spot& at = recorded_.spots[static_cast<spot_id>(id)];
            return std::tuple(at.key, at.offset, at.callers);
        };
        return next_spot_ != mark::no_value && value != mark::no_value &&
               content(next_spot_) == content(value);
    }

    void follow_sample(u64 sampled) {
        const u64 time = within_recording(sampled);
        const std::deque<mark>& marks = log_.marks;
        const bool is_about_to_run = !marks.empty() && marks.front().kind() >= woken &&
                                     marks.front().time() - sampled < longest_switch_ns;
        if (!is_there(is_about_to_run && marks.front().kind() == runs ? blocks : runs))
            return;
        hear(time);
        if (!is_about_to_run || state() == unknown)
            resume(time);
    }

    // A record shows that it is running, although no switch in may have said so.
    void resume(u64 time) {
        mark& last = lives_.back().steps.back();
        if (state() == runs || (is_switch_out(state()) && time - last.time() < longest_switch_ns))
            return;
        // The record of a waking stays, as the end of the spell before it.
        if (state() == woken)
            enter(last.time(), unknown);
        else
            last = mark(last.time(), unknown);
        enter(time, runs);
    }

    // Records may have been lost since its last.
    void hear(u64 time) {
        const u64 before = std::exchange(lives_.back().last_record, time);
        const std::vector<record_loss>& losses = recorded_.losses;
        if (losses.empty() || state() == unknown)
            return;
        const auto first = std::ranges::upper_bound(losses, before, {}, &record_loss::time);
        const auto end = std::ranges::upper_bound(first, losses.end(), time, {}, &record_loss::time);
        if (first != end)
            enter(end[-1].tid == log_.tid ? before : first->time, unknown);
    }

    void enter(u64 time, mark_kind kind, u32 value = mark::no_value) {
        lives_.back().steps.emplace_back(time, kind, value);
    }

    // False after its exit, which a thread outlasts for a moment. One without a fork starts in that state.
    bool is_there(mark_kind initial) {
        if (lives_.empty())
            begin_life(recorded_.begin, initial);
        return is_alive_;
    }

    life& begin_life(u64 time, mark_kind initial) {
        lives_.push_back({.tgid = tgid_, .tid = log_.tid, .begin = time, .last_record = time});
        is_alive_ = true;
        next_spot_ = mark::no_value;
        enter(time, initial);
        return lives_.back();
    }

    void end_life(u64 time, bool has_exited) {
        const u64 last_record = lives_.back().last_record;
        hear(time);
        lives_.back().last_record = last_record;
        lives_.back().end = time;
        lives_.back().has_exited = has_exited;
        is_alive_ = false;
    }

    // Its id has been given to another.
    void end_without_exit(u64 time) {
        enter(lives_.back().last_record, unknown);
        end_life(time, false);
    }

    void hand_out_samples() {
        std::span<const timed_sample> rest = log_.samples;
        for (size_t index = 0; index < lives_.size(); ++index) {
            const auto end =
                index + 1 == lives_.size()
                    ? rest.end()
                    : std::ranges::lower_bound(rest, lives_[index + 1].begin, {}, &timed_sample::time);
            lives_[index].samples = {rest.begin(), end};
            rest = {end, rest.end()};
        }
    }

    const history& recorded_;
    thread_log& log_;
    std::span<const life_change> changes_;
    i32 tgid_;
    size_t next_sample_ = 0;
    u32 next_spot_ = mark::no_value;
    u64 spot_time_ = never;
    bool is_alive_ = false;
    std::vector<life> lives_;
};

// A thread that calls exec goes on under the id of its process, and no exit is recorded for its own.
void end_at_execs(const history& recorded, std::vector<life>& lives) {
    std::set<std::pair<i32, u64>> execs;
    for (const life_change& change : recorded.changes)
        if (change.what == life_change::kind::exec && change.time <= recorded.end)
            execs.emplace(change.tgid, change.time);
    for (life& each : lives) {
        const auto exec =
            execs.lower_bound({each.tgid, std::max(each.last_record, each.steps.back().time())});
        if (!each.has_exited && each.tid != each.tgid && exec != execs.end() && exec->first == each.tgid)
            each.end = std::min(each.end, exec->second);
    }
}

} // namespace

spell life::spell_at(size_t index) const {
    const mark& step = steps[index];
    const mark_kind kind = step.kind();
    const mark& start = kind == woken && steps[index - 1].kind() == blocks ? steps[index - 1] : step;
    return {step.time(), index + 1 < steps.size() ? steps[index + 1].time() : end,
            kind == runs      ? thread_state::running
            : kind == blocks  ? thread_state::blocked
            : kind == unknown ? thread_state::unknown
                              : thread_state::runnable,
            is_switch_out(start.kind()) && start.value() != mark::no_value
                ? static_cast<spot_id>(start.value())
                : no<spot_id>};
}

std::optional<waking> life::waking_of(size_t index) const {
    if (index + 1 == steps.size() || steps[index].kind() != blocks || steps[index + 1].kind() != woken)
        return std::nullopt;
    const mark& step = steps[index + 1];
    return waking{step.time(), step.value() == mark::no_value
                                   ? std::nullopt
                                   : std::optional(static_cast<i32>(step.value()))};
}

size_t life::index_at(u64 time) const {
    const auto next = std::ranges::upper_bound(steps, time, {}, &mark::time);
    return next == steps.begin() ? 0 : static_cast<size_t>(next - steps.begin()) - 1;
}

u64 life::switches_between(u64 from, u64 to) const {
    return static_cast<u64>(std::count_if(steps.begin() + 1, steps.end(), [&](const mark& step) {
        return is_switch_out(step.kind()) && step.time() >= from && step.time() < to;
    }));
}

void sort_samples(history& recorded, workers pool) {
    parallel_for(pool, recorded.threads.size(), [&](size_t index) {
        std::ranges::sort(recorded.threads[index].samples, {}, [](const timed_sample& taken) {
            return std::tuple(taken.time, taken.order, taken.period);
        });
    });
}

std::span<const timed_sample> samples_between(std::span<const timed_sample> samples, u64 from, u64 to) {
    const auto first = std::ranges::lower_bound(samples, from, {}, &timed_sample::time);
    return {first, std::ranges::lower_bound(first, samples.end(), to, {}, &timed_sample::time)};
}

std::vector<life> find_lives(history& recorded, workers pool) {
    std::ranges::sort(recorded.changes);
    std::ranges::sort(recorded.losses);
    std::vector<std::vector<life>> found(recorded.threads.size());
    parallel_for(pool, found.size(), [&](size_t index) {
        thread_log& log = recorded.threads[index];
        // The idle task is no thread, and one that is exiting has lost its id.
        if (log.tid <= 0 || log.tid == all)
            return;
        if (recorded.has_switch_records && recorded.has_traced_switches)
            std::erase_if(log.marks, [](const mark& step) { return step.is_traced(); });
        std::sort(log.marks.begin(), log.marks.end());
        const auto own = std::ranges::equal_range(recorded.changes, log.tid, {}, &life_change::tid);
        found[index] = life_tracker(recorded, log, {own.begin(), own.end()}).run();
    });

    std::vector<life> lives;
    size_t count = 0;
    for (const std::vector<life>& part : found)
        count += part.size();
    // A deque's move may throw, so a vector that grew would copy them.
    lives.reserve(count);
    for (std::vector<life>& part : found)
        std::ranges::move(std::exchange(part, {}), std::back_inserter(lives));
    end_at_execs(recorded, lives);
    return lives;
}

} // namespace opsift
