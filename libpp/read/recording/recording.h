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
#include "libpp/read/recording/process/records.h"

#include <map>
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
};

// As by uname; empty if it was not recorded.
struct recorded_host {
    std::string name;
    std::string kernel_release;

    bool operator==(const recorded_host&) const = default;
};

// What may be learnt last of all, and so is not needed until the samples have been added.
struct description {
    // The duration, the events, the names of threads and the side files are filled in from the records.
    input facts;
    std::vector<event_description> events;        // one for each number that a sample used, at least
    std::map<std::string, std::string> build_ids; // by recorded path; the kernel's is under kallsyms_image
    u64 lost_of_no_event = 0;
    recorded_host host;
    std::string kallsyms_file;  // a copy that was made with the recording
    bool is_perfs_file = false; // as perf record wrote it, so that its file's times may be those of the run
};

class change_log;
class sample_counter;
struct counting_context;

class recording {
public:
    // Borrows the request. Its frames, and its changes, must each stay within the limit.
    recording(const read_request& request, const size_limit& limit);
    ~recording();

    // Changes are to come in the order of their clocks. One that is late is applied all the same.
    void add(const mapping_record& record);
    void add(const comm_record& record);
    void add(const fork_record& record);
    void add(const kernel_symbol_record& record);

    // Of a record of any kind, for the duration. Those of samples need not be given.
    void add_time(u64 time);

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
    void use_monotonic_clock();
    // Lets unwinding check a binary's build id before finish() is told it.
    void expect_build_id(const std::string& path, const std::string& build_id);
    // The same for the host, which stands in for the build ids of the kernel and the vdso where perf wrote
    // none.
    void expect_host(const recorded_host& host);
    // As by uname -m; empty if it is not known yet.
    void expect_machine(std::string_view name);

    // For an excerpt. The log gets each change from now on, and the context outlasts finish().
    void log_changes_to(change_log& log);
    counting_context& context();

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace opsift::perf
