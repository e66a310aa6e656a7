#include "libpp/read/recording/history_log.h"

#include "libutil++/strings.h"

#include <algorithm>
#include <set>

namespace opsift::perf {
namespace {

// Nothing if the data is too short, or the field no number.
std::optional<u64> value_of(const tracepoint_field& field, std::string_view raw, std::endian order) {
    if (field.offset + field.size > raw.size())
        return std::nullopt;
    const char* const at = raw.data() + field.offset;
    // clang-format off
    switch (field.size) {
    case 1: return load<u8>(at, order);
    case 2: return load<u16>(at, order);
    case 4: return load<u32>(at, order);
    case 8: return load<u64>(at, order);
    default: return std::nullopt;
    }
    // clang-format on
}

template <class T>
T& entry_of(hash_map<i32, std::unique_ptr<T>>& table, i32 id) {
    std::unique_ptr<T>& known = table[id];
    if (!known)
        known = std::make_unique<T>();
    return *known;
}

// A piece at a time, so that the marks are never there twice.
void move_marks(std::deque<mark>& from, std::deque<mark>& to) {
    if (to.size() < from.size())
        std::swap(from, to);
    for (; !from.empty(); from.pop_front())
        to.push_back(from.front());
}

template <class T>
void move_all(std::vector<T>& from, std::vector<T>& to) {
    if (to.size() < from.size())
        std::swap(from, to);
    to.insert(to.end(), from.begin(), from.end());
    from = std::vector<T>();
}

// An id that was used again has the lesser tid, in whichever order the records were counted.
template <class Map>
void note_tid(Map& tids, i32 kernel_id, i32 tid) {
    i32& known = tids.try_emplace(kernel_id, tid).first->second;
    known = std::min(known, tid);
}

} // namespace

event_role role_of_tracepoint(std::string_view name, std::string_view format) {
    using enum event_role::kind;
    const bool is_switch = name == "sched:sched_switch";
    if (!is_switch && !is_among(name, {"sched:sched_waking", "sched:sched_wakeup"}))
        return {other_tracepoint};
    std::map<std::string, tracepoint_field> fields = tracepoint_fields(format);
    const event_role role{is_switch ? sched_switch : waking, fields["common_flags"],
                          fields[is_switch ? "prev_pid" : "pid"], fields["prev_state"], fields["next_pid"]};
    return role.tid.size != 0 ? role : event_role{other_tracepoint};
}

thread_log& history_log::log_of(i32 tgid, i32 tid, u64 time) {
    thread_log& log = entry_of(threads_, tid);
    log.note_record(tgid, time);
    return log;
}

void history_log::add_sample(const sample& taken, spot_id at) {
    log_of(taken.pid, taken.tid, taken.time)
        .samples.push_back({taken.time, taken.period, at, static_cast<u32>(taken.clock.position)});
}

void history_log::add_switch_sample(const sample& taken, spot_id at) {
    found_.has_switch_samples = true;
    log_of(taken.pid, taken.tid, taken.time)
        .marks.emplace_back(taken.time, mark_kind::switch_sample, index_of(at));
}

void history_log::add_tracepoint(const sample& taken, const event_role& role, std::string_view raw,
                                 std::endian order, bool traces_switches) {
    const std::optional<u64> id = value_of(role.tid, raw, order);
    if (!id)
        return;
    const auto kernel_id = static_cast<i32>(*id);
    if (role.what == event_role::kind::waking) {
        // An interrupt runs on whichever thread it finds. A thread that exits has lost its id.
        constexpr u64 in_interrupt = 0x18;
        const bool has_waker = taken.tid != 0 && taken.tid != all &&
                               (value_of(role.flags, raw, order).value_or(0) & in_interrupt) == 0;
        found_.has_wakings = true;
        entry_of(by_kernel_id_, kernel_id)
            .emplace_back(taken.time, mark_kind::woken,
                          has_waker ? static_cast<u32>(std::max(taken.tid, 0)) : mark::no_value);
        return;
    }

    if (taken.tid > 0 && taken.tid != all && taken.tid != kernel_id)
        note_tid(tids_of_kernel_ids_, kernel_id, taken.tid);
    found_.is_machine_wide |= kernel_id == 0;
    const std::optional<u64> state = value_of(role.state, raw, order);
    const std::optional<u64> next = value_of(role.next_tid, raw, order);
    if (!traces_switches || !state || !next)
        return;
    // The higher bits say that it was preempted, in a place that differs among kernels.
    const bool is_runnable = (*state & 0xff) == 0;
    found_.has_traced_switches = true;
    log_of(taken.pid, taken.tid, taken.time)
        .marks.emplace_back(taken.time, is_runnable ? mark_kind::preempted : mark_kind::blocks,
                            mark::no_value, true);
    if (*next != 0)
        entry_of(by_kernel_id_, static_cast<i32>(*next))
            .emplace_back(taken.time, mark_kind::runs, mark::no_value, true);
}

void history_log::add_switch(const record& entry, i32 tgid, i32 tid, u64 time) {
    found_.has_switch_records = true;
    found_.is_machine_wide |= entry.type == record_type::cpu_switch;
    if (tid > 0)
        log_of(tgid, tid, time)
            .marks.emplace_back(time, (entry.misc & switch_out_flag) == 0  ? mark_kind::runs
                                      : (entry.misc & preempted_flag) != 0 ? mark_kind::preempted
                                                                           : mark_kind::blocks);
}

void history_log::add_thread_map(std::string_view body, std::endian order) {
    for (size_t at = 8; at + thread_map_entry_size <= body.size(); at += thread_map_entry_size)
        if (const auto tid = static_cast<i32>(load<u64>(body.data() + at, order)); tid > 0)
            attached_.push_back(tid);
}

void history_log::add_record(const record& entry, const event_table& events) {
    using enum record_type;
    using kind = life_change::kind;
    const record_type type = entry.type;
    if (type == thread_map)
        return add_thread_map(entry.body, events.order());
    if (type != task_switch && type != cpu_switch && type != fork && type != exit && type != comm &&
        type != lost)
        return;
    const trailer end = events.trailer_of(entry.body);
    const size_t own_size = type == fork || type == exit ? 16 : type == comm ? 8 : 0;
    if (end.size == 0 || entry.body.size() < own_size + end.size || !events[end.event].has(field::tid) ||
        is_false_time(end.time))
        return;
    const auto id_at = [&](size_t at) { return load<i32>(entry.body.data() + at, events.order()); };
    const size_t ids = entry.body.size() - end.size;

    if (type == comm) {
        if (end.time == 0 || (entry.misc & exec_flag) != 0)
            found_.changes.push_back(
                {id_at(4), end.time, end.time == 0 ? kind::listed : kind::exec, id_at(0)});
    } else if (type == fork && (end.time == 0 || (entry.misc & synthesized_fork_flag) != 0)) {
        found_.changes.push_back({id_at(8), 0, kind::listed, id_at(0)});
    } else if (end.time == 0) {
        return;
    } else if (type == fork || type == exit) {
        found_.changes.push_back(
            {id_at(8), end.time, type == fork ? kind::fork : kind::exit, id_at(0), id_at(12)});
    } else if (type == lost) {
        found_.losses.push_back({end.time, id_at(ids + 4)});
    } else {
        add_switch(entry, id_at(ids), id_at(ids + 4), end.time);
    }
}

history history_log::join(std::vector<history_log> logs) {
    history whole;
    std::map<i32, i32> tids;
    std::vector<i32> attached;
    for (history_log& log : logs) {
        move_all(log.attached_, attached);
        move_all(log.found_.changes, whole.changes);
        move_all(log.found_.losses, whole.losses);
        for (bool history::* fact :
             {&history::has_switch_records, &history::has_traced_switches, &history::has_switch_samples,
              &history::has_wakings, &history::is_machine_wide})
            whole.*fact |= log.found_.*fact;
        for (const auto& [id, tid] : log.tids_of_kernel_ids_)
            note_tid(tids, id, tid);
    }

    // perf also lists threads that it does not record, whose silence is no wait: the command of
    // "-p PID -- sleep 5", and the first thread of the process of "-t TID".
    std::ranges::sort(attached);
    std::erase_if(whole.changes, [&](const life_change& change) {
        return change.what == life_change::kind::listed && !attached.empty() &&
               !std::ranges::binary_search(attached, change.tid);
    });

    std::map<i32, thread_log> threads;
    for (const life_change& change : whole.changes)
        threads[change.tid];
    for (history_log& log : logs)
        for (const auto& [tid, own] : std::exchange(log.threads_, {})) {
            thread_log& joined = threads[tid];
            joined.note_record(own->tgid, own->first_time);
            move_marks(own->marks, joined.marks);
            move_all(own->samples, joined.samples);
        }
    // A thread that goes by another id in the kernel is not the one that has its tid there.
    std::set<i32> renamed;
    for (const auto& [id, tid] : tids)
        renamed.insert(tid);
    for (history_log& log : logs)
        for (const auto& [id, marks] : std::exchange(log.by_kernel_id_, {})) {
            const auto other = tids.find(id);
            const auto joined = threads.find(other != tids.end()    ? other->second
                                             : renamed.contains(id) ? 0
                                                                    : id);
            if (joined != threads.end() && joined->first != 0)
                move_marks(*marks, joined->second.marks);
        }

    whole.threads.reserve(threads.size());
    while (!threads.empty()) {
        auto node = threads.extract(threads.begin());
        whole.threads.emplace_back(std::move(node.mapped())).tid = node.key();
    }
    return whole;
}

} // namespace opsift::perf
