// Gathers the history of threads while samples are counted, if a report asks about time. Each counting thread
// has a log, and they are put together at the end.
#pragma once

#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/process/records.h"
#include "libpp/read/text/tracepoint_format.h"
#include "libpp/read/time/history.h"

#include <map>
#include <memory>

namespace opsift::perf {

// What an event's samples say about threads.
struct event_role {
    enum class kind : u8 {
        plain,         // the thread was running
        switch_sample, // it is about to be switched out
        sched_switch,  // the same, with its state and the next thread
        waking,
        other_tracepoint,
    };

    kind what = kind::plain;
    tracepoint_field flags;
    tracepoint_field tid; // of the thread that leaves, or is woken
    tracepoint_field state;
    tracepoint_field next_tid;

    bool is_switch() const { return what == kind::switch_sample || what == kind::sched_switch; }
};

// `format` is as tracefs has it. The kind is `other_tracepoint` unless the scheduler's fields are there.
event_role role_of_tracepoint(std::string_view name, std::string_view format);

class history_log {
public:
    void add_sample(const sample& taken, spot_id at);
    void add_switch_sample(const sample& taken, spot_id at);
    // `traces_switches` is false if there will be switch records, which are better.
    void add_tracepoint(const sample& taken, const event_role& role, std::string_view raw, std::endian order,
                        bool traces_switches);
    // Any record that is no sample. It ignores those that say nothing of threads.
    void add_record(const record& entry, const event_table& events);

    // Fills in the threads, changes and losses, and the facts that follow from them.
    static history join(std::vector<history_log> logs);

private:
    thread_log& log_of(i32 tgid, i32 tid, u64 time);
    void add_switch(const record& entry, i32 tgid, i32 tid, u64 time);
    void add_thread_map(std::string_view body, std::endian order);

    history found_;             // but for its threads
    std::vector<i32> attached_; // the threads that perf was told to record; none for a whole machine
    hash_map<i32, std::unique_ptr<thread_log>> threads_;
    // Tracepoints have the ids of the first pid namespace, while samples have those of perf's.
    hash_map<i32, std::unique_ptr<std::deque<mark>>> by_kernel_id_;
    hash_map<i32, i32> tids_of_kernel_ids_; // where they differ
};

} // namespace opsift::perf
