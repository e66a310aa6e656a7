// Decodes the samples in a block that has been scanned, and counts them. One thread a decoder.
#pragma once

#include "libpp/read/perf/deferred_chains.h"
#include "libpp/read/perf/event_table.h"
#include "libpp/read/perf/group_reads.h"
#include "libpp/read/perf/record_stream.h"

#include <vector>

namespace opsift::perf {

class alignas(64) sample_decoder {
public:
    // Borrows the table, the chains and the reads.
    sample_decoder(const event_table& events, deferred_chains& deferred, const backward_reads& backward,
                   bool wants_stacks)
        : events_(events), deferred_(deferred), backward_(backward), wants_stacks_(wants_stacks) {}

    void count(const record_block& block, sample_counter& counter);

    // Samples that were left out.
    u64 short_records() const { return short_records_; }
    u64 unknown_ids() const { return unknown_ids_; }

private:
    void count_sample(const record& entry, const record_block& block, sample_counter& counter);
    void count_with_tail(std::string_view body, sample& taken, sample_counter& counter);
    void count_members(std::string_view body, const counter_values& values, sample& taken,
                       sample_counter& counter);
    void read_stack(byte_cursor& tail, const attribute& event, sample& taken);
    void read_branches(byte_cursor& tail, u64 branch_type, sample& taken);
    void add(const sample& taken, sample_counter& counter);

    const event_table& events_;
    deferred_chains& deferred_;
    const backward_reads& backward_;
    bool wants_stacks_;
    sample taken_; // Clearing a new one each time would take longer than filling it.
    std::vector<u64> chain_;
    std::vector<u64> call_sites_;
    user_state user_;
    std::string_view raw_;
    u64 short_records_ = 0;
    u64 unknown_ids_ = 0;
};

} // namespace opsift::perf
