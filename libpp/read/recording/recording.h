// Turns what perf recorded into a profile. It follows processes and their mappings, places each address in
// an image, names JIT code, and adds samples up as they come, honouring all of the read_request.
//
//     recording run(request);
//     run.add(mapping_record{...});  run.add(sample{...});  ...
//     profile result = std::move(run).finish(description);
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libpp/read/common/size_limit.h"
#include "libpp/read/recording/change_log.h"
#include "libpp/read/recording/sample_counter.h"

#include <memory>
#include <string>
#include <vector>

namespace opsift::perf {

struct event_description {
    std::string name; // events of one name and count are pooled
    std::optional<u64> count;
    std::string rate; // for event_facts
    u64 lost = 0;
    std::string unit; // of the period
    bool has_times = true;
    stack_facts stacks; // without its counts
};

// What may be learnt last of all, and so is not needed until the samples have been added.
struct description {
    // The duration, the events, the names of threads and the side files are filled in from the records.
    input facts;
    std::vector<event_description> events; // one for each number that a sample used, at least
    u64 lost_of_no_event = 0;
    std::string kallsyms_file;     // a copy that was made with the recording
    std::string_view kept_history; // an excerpt's; see kept_history.h
    bool is_perfs_file = false;  // as perf record wrote it, so that its file's times may be those of the run
    bool is_overwritten = false; // its ring buffers have kept only the last of their records
};

class recording {
public:
    // Borrows the request. Its frames, and its changes, must each stay within the limit.
    recording(const read_request& request, const size_limit& limit);

    // Changes are to come in the order of their clocks. One that is late is applied all the same.
    void add(const mapping_record& record) { apply(record, record.path); }
    void add(const comm_record& record) { apply(record, record.name); }
    void add(const fork_record& record) { apply(record, {}); }
    void add(const kernel_symbol_record& record) { apply(record, record.name); }

    // Of a record of any kind, for the duration. Those of samples need not be given.
    void add_time(u64 time) { times_.add_time(time); }

    // The request's time window counts from the first sample that is added here.
    void add(const sample& taken);

    // Throws, naming the input, if it had no samples, or they lack the times or data addresses that were
    // asked for.
    profile finish(description described) &&;

    // For a reader that counts on several threads, while it adds no changes. `worker` is below the request's
    // number of workers.
    sample_counter& counter(unsigned worker);
    // The time of the input's first sample. Only the first call counts.
    void start_at(u64 time);
    // Says that samples and jitdump files go by one clock.
    void use_monotonic_clock() { shared_.history.use_monotonic_clock(); }
    // As early as it is known, so that unwinding can check a binary. The kernel's path is kallsyms_image.
    void expect_build_id(const std::string& path, const std::string& id);
    // The same for the host, which stands in for the build ids of the kernel and the vdso where perf wrote
    // none.
    void expect_host(const recorded_host& host);
    // As by uname -m; empty if it is not known yet.
    void expect_machine(std::string_view name);

    // Before the samples that it is of, or the history cannot be had.
    void expect_history(expected_history expected);

    // For an excerpt. The log gets each change from now on, and the context outlasts finish().
    void log_changes_to(change_log& log) { log_ = &log; }
    counting_context& context() { return shared_; }

private:
    template <class Change>
    void apply(const Change& change, std::string_view name) {
        limit_.check(changes_ += entries_in(name));
        shared_.history.add(change);
        if (log_)
            log_->add(change);
    }

    counting_context shared_;
    bool was_told_late_ = false; // by expect_history()
    size_limit limit_;
    u64 changes_ = 0;
    change_log* log_ = nullptr;
    extent times_;
    std::vector<std::unique_ptr<sample_counter>> counters_;
};

} // namespace opsift::perf
