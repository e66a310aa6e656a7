// Samples that were printed with an address but no symbol. If the text has the records of mappings and
// forks as well, they are placed as those of a perf.data are. All comes in the file's order.
#pragma once

#include "libpp/read/common/named_builder.h"
#include "libpp/read/printed/printed_records.h"
#include "libpp/read/printed/sample_line.h"
#include "libpp/read/recording/recording.h"
#include "libpp/read/script/frame_table.h"

namespace opsift::script {

class address_resolver {
public:
    address_resolver(const read_request& request, const size_limit& limit, const perf::recorded_host& host);

    void add(const printed_record& record);
    // Returns the sample if the recording has placed it.
    std::optional<perf::sample> add(const sample_line& fields, const location& found);

    i32 process_of(const sample_line& fields) const;
    perf::recording& run() { return run_; }
    // By the numbers that the recording's samples have.
    std::vector<event> events();
    bool has_comms() const { return has_comms_; }

    // Adds the samples to `whole`, and to `facts` what was learnt about them.
    void finish(named_builder& whole, input& facts) &&;

private:
    void name_apps_by_comm(profile& resolved) const;

    read_request request_; // for run_: always with comms, and the reader has applied the time window
    axes kept_;
    std::string input_name_;
    named_builder built_;
    frame_table frames_;
    perf::recording run_;
    hash_set<i32> mapped_;             // the processes that have a mapping
    hash_map<i32, i32> processes_;     // by thread
    hash_map<i32, std::string> comms_; // by thread, as run_ was last told
    bool has_comms_ = false;
    bool has_resolved_ = false;
    losses lost_;
};

} // namespace opsift::script
