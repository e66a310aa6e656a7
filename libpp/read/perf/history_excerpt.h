// Finds out which threads an excerpt holds, and makes its kept_history.h of them.
//
// A thread is selected if one of its samples is, or its waits are. It is then kept from its fork on, up to an
// exec of a program that is not selected.
#pragma once

#include "libpp/read/perf/metadata.h"
#include "libpp/read/perf/sample_decoder.h"
#include "libpp/read/recording/sample_selection.h"

namespace opsift::perf {

class history_excerpt {
public:
    struct result {
        std::string bytes;
        bool lacks_threads = false;
    };

    // Whether the recording has switches.
    static bool is_needed(const metadata& facts);

    // Borrows both. `wants_waits` says that the specification names an event of time.
    history_excerpt(const metadata& facts, sample_selection& selection, bool wants_waits);

    // Whether it is the stack of a wait that the specification selects.
    bool is_of_wanted_wait(const sample& taken);

    void add_sample(const record& entry, const decoded_record& decoded, const sample& taken, bool is_cpu_time,
                    bool is_kept);
    void add_other(const record& entry) { log_.add_record(entry, facts_.events()); }

    // Also has the selection keep what names the threads that have no samples.
    result finish(const input& whole);

private:
    bool narrow(thread_log& log, std::span<const life_change> changes, history& kept);

    const metadata& facts_;
    sample_selection& selection_;
    bool wants_waits_;
    expected_history expected_;
    history_log log_;
    std::map<i32, std::vector<u64>> kept_times_; // of samples, by tid
    bool lacks_samples_ = false;
};

} // namespace opsift::perf
