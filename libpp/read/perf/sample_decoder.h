// Decodes the samples in a block that has been scanned, and counts them. One thread a decoder.
#pragma once

#include "libpp/read/perf/record_block.h"
#include "libpp/read/perf/sample_tail.h"
#include "libpp/read/recording/deferred_chains.h"
#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/group_reads.h"
#include "libutil++/files/file.h"

#include <vector>

namespace opsift::perf {

struct decoded_sample {
    sample taken;
    size_t member = 0; // of a group that was read
};

struct decoded_record {
    std::vector<decoded_sample> samples;
    // In its body. A part that it does not have is empty.
    size_t chain_start = 0;
    size_t chain_end = 0;
    size_t registers_start = 0;
    size_t stack_end = 0;
};

class alignas(64) sample_decoder {
public:
    // Borrows the table, the chains and the reads.
    sample_decoder(const event_table& events, deferred_chains& deferred, const backward_reads& backward,
                   bool wants_stacks, bool wants_branches = false)
        : events_(events), deferred_(deferred), backward_(backward), wants_stacks_(wants_stacks),
          wants_branches_(wants_branches) {}

    // `file` has the block's unread stacks; without it they count as empty.
    void count(const record_block& block, const regular_file* file, sample_counter& counter);

    // What count() would count of one record, with deferred chains as they are. Valid until the next call.
    const decoded_record& decode(const record& entry, const record_block& block, sample_counter& counter);

    // Samples that were left out.
    u64 short_records() const { return short_records_; }
    u64 unknown_ids() const { return unknown_ids_; }

private:
    // False if the sample is left out.
    bool read_fixed_fields(const record& entry, const record_block& block);
    std::string_view fetch(const unread_stack& stack, const regular_file& file);
    void count_with_chain(std::string_view body, sample_counter& counter);
    std::span<const u64> copy_chain(std::string_view bytes);
    void count_with_tail(std::string_view body, sample& taken, sample_counter& counter);
    void count_members(std::string_view body, const counter_values& values, sample& taken,
                       sample_counter& counter);
    void read_stack(byte_cursor& tail, const attribute& event, sample& taken);
    void read_branches(std::string_view entries, u64 branch_type, sample& taken);
    void add(const sample& taken, sample_counter& counter, size_t member = 0);

    const event_table& events_;
    deferred_chains& deferred_;
    const backward_reads& backward_;
    bool wants_stacks_;
    bool wants_branches_;
    sample taken_; // Clearing a new one each time would take longer than filling it.
    std::vector<u64> chain_;
    std::vector<u64> call_sites_;
    std::vector<branch> branches_;
    bool has_every_branch_ = false;
    user_state user_;
    std::string stack_;
    std::string_view fetched_stack_; // in `stack_`, if it is the present sample's
    std::string_view raw_;
    decoded_record decoded_;
    bool only_decodes_ = false;
    u64 short_records_ = 0;
    u64 unknown_ids_ = 0;
};

} // namespace opsift::perf
