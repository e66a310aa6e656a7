#include "libpp/read/perf/history_excerpt.h"

#include "libpp/read/time/kept_history.h"

#include <algorithm>

namespace opsift::perf {
namespace {

using kind = life_change::kind;

// In the place of its event, a sample that the excerpt has gets this.
constexpr auto in_excerpt = static_cast<spot_id>(mark::no_value - 1);
constexpr u64 never = ~u64{0};

// The threads that have had one tid in turn, and how much of each is selected.
class turns {
public:
    // The changes are sorted.
    turns(i32 tgid, std::span<const life_change> changes) : changes_(changes) {
        turns_.push_back({0, tgid == all && !changes.empty() ? changes.front().tgid : tgid});
        for (const life_change& change : changes)
            if (change.what == kind::fork)
                turns_.push_back({change.time, change.tgid});
    }

    i32 tgid_at(u64 time) { return at(time).tgid; }

    void select(u64 time) { at(time).last_selected = std::max(at(time).last_selected.value_or(0), time); }

    // After the last selection. Returns an exit for each thread that goes on as another program.
    std::vector<life_change> cut() {
        std::vector<life_change> exits;
        for (const life_change& change : changes_) {
            turn& own = at(change.time);
            if (change.what == kind::exec && own.end == never && own.last_selected &&
                change.time > *own.last_selected) {
                own.end = change.time;
                exits.push_back({change.tid, change.time, kind::exit, change.tgid});
            }
        }
        return exits;
    }

    bool keeps(u64 time) { return at(time).last_selected && time < at(time).end; }

private:
    struct turn {
        u64 begin = 0;
        i32 tgid = 0;
        std::optional<u64> last_selected;
        u64 end = never;
    };

    turn& at(u64 time) { return std::ranges::upper_bound(turns_, time, {}, &turn::begin)[-1]; }

    std::span<const life_change> changes_;
    std::vector<turn> turns_;
};

// Who forked and woke them serves only the critical path.
void forget_others(history& kept) {
    for (life_change& change : kept.changes)
        change.parent_tid = 0;
    for (thread_log& log : kept.threads)
        for (mark& step : log.marks)
            step = mark(step.time(), step.kind(), mark::no_value, step.is_traced());
}

} // namespace

bool history_excerpt::is_needed(const metadata& facts) {
    const expected_history expected = facts.expected();
    return facts.events().is_timed() &&
           (expected.has_switch_records ||
            std::ranges::count(expected.roles, event_role::kind::sched_switch, &event_role::what) != 0);
}

history_excerpt::history_excerpt(const metadata& facts, sample_selection& selection, bool wants_waits)
    : facts_(facts), selection_(selection), wants_waits_(wants_waits), expected_(facts.expected()) {}

bool history_excerpt::is_of_wanted_wait(const sample& taken) {
    return wants_waits_ && expected_.roles[taken.event].is_switch() &&
           selection_.decide_waits(taken.pid, taken.tid, taken.cpu, taken.clock);
}

void history_excerpt::add_sample(const record& entry, const decoded_record& decoded, const sample& taken,
                                 bool is_cpu_time, bool is_kept) {
    if (is_false_time(taken.time))
        return;
    const event_table& events = facts_.events();
    const event_role& role = expected_.roles[taken.event];
    if (const attribute& event = events[events.event_of_sample(entry.body)];
        event.type == tracepoint_event && event.has(field::raw) && &event == &events[taken.event]) {
        const std::string_view raw = entry.body.substr(decoded.chain_end);
        log_.add_tracepoint(taken, role, raw.substr(sizeof(u32), load<u32>(raw.data(), events.order())),
                            events.order(), !expected_.has_switch_records);
    }
    if (role.is_switch())
        log_.add_switch_sample(taken, is_kept ? in_excerpt : static_cast<spot_id>(mark::no_value));
    else if (role.what == event_role::kind::plain)
        log_.add_sample(taken, is_kept || !is_cpu_time ? in_excerpt : static_cast<spot_id>(taken.event));
    if (is_kept)
        kept_times_[taken.tid].push_back(taken.time);
    lacks_samples_ |= !is_kept;
}

// Adds its changes to `kept`, and returns whether anything of the log is left.
bool history_excerpt::narrow(thread_log& log, std::span<const life_change> changes, history& kept) {
    // These have no life: see find_lives().
    const bool is_only_listed =
        kept.is_machine_wide && log.marks.empty() && log.samples.empty() &&
        std::ranges::all_of(changes, [](const life_change& change) { return change.what == kind::listed; });
    if (log.tid <= 0 || log.tid == all || is_only_listed || (log.tgid == all && changes.empty()))
        return false;

    turns lives(log.tgid, changes);
    const auto judge = [&](u64 time) {
        if (selection_.decide_waits(lives.tgid_at(time), log.tid, all, {time, never - 1}))
            lives.select(time);
    };
    std::sort(log.marks.begin(), log.marks.end());
    std::ranges::sort(log.samples, {}, &timed_sample::time);
    for (const u64 time : kept_times_[log.tid])
        lives.select(time);
    for (const life_change& change : changes)
        judge(change.time);
    for (const mark& step : log.marks)
        judge(step.time());

    const size_t changes_before = kept.changes.size();
    std::ranges::copy(lives.cut(), std::back_inserter(kept.changes));
    const auto is_dropped = [&](u64 time) {
        kept.lacks_threads |= !lives.keeps(time);
        return !lives.keeps(time);
    };
    std::ranges::copy_if(changes, std::back_inserter(kept.changes),
                         [&](const life_change& change) { return !is_dropped(change.time); });
    std::erase_if(log.marks, [&](const mark& step) { return is_dropped(step.time()); });
    std::erase_if(log.samples, [&](const timed_sample& taken) { return is_dropped(taken.time); });
    const bool has_any = kept.changes.size() > changes_before || !log.marks.empty() || !log.samples.empty();
    std::erase_if(log.marks, [](const mark& step) {
        return step.kind() == mark_kind::switch_sample && step.value() == index_of(in_excerpt);
    });
    std::erase_if(log.samples, [](const timed_sample& taken) { return taken.at == in_excerpt; });
    return has_any;
}

history_excerpt::result history_excerpt::finish(const input& whole) {
    std::vector<history_log> logs;
    logs.push_back(std::move(log_));
    history kept = history_log::join(std::move(logs));
    kept.name = whole.name;
    kept.has_switch_records |= expected_.has_switch_records;
    kept.end = whole.last_record_ns;
    kept.begin =
        facts_.events().has_backward_event() ? kept.start_of_overwritten() : kept.end - whole.duration_ns;
    kept.first_sample = whole.first_sample_ns;
    const bool is_of_excerpt = !facts_.kept_history().empty();
    if (is_of_excerpt)
        restore_history(facts_.kept_history(), kept,
                        [](u32 event, i32, i32) { return static_cast<spot_id>(event); });

    std::vector<life_change> changes = std::exchange(kept.changes, {});
    std::ranges::sort(changes);
    std::vector<thread_log> threads = std::exchange(kept.threads, {});
    kept.threads.reserve(threads.size());
    for (thread_log& log : threads) {
        const auto own = std::ranges::equal_range(changes, log.tid, {}, &life_change::tid);
        if (narrow(log, {own.begin(), own.end()}, kept))
            kept.threads.push_back(std::move(log));
    }
    if (kept.lacks_threads)
        forget_others(kept);
    return {encode_history(kept, is_of_excerpt || lacks_samples_ || kept.lacks_threads), kept.lacks_threads};
}

} // namespace opsift::perf
