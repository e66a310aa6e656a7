// The part of reading that must go record by record: it collects the few records that are not samples, and
// works out up to which time nothing more can come. Samples are left in their blocks, for any thread to
// count.
#pragma once

#include "libpp/read/perf/changes.h"
#include "libpp/read/perf/metadata.h"
#include "libpp/read/perf/record_block.h"
#include "libpp/read/recording/deferred_chains.h"
#include "libpp/read/recording/group_reads.h"

#include <vector>

namespace opsift::perf {

class scanner {
public:
    // What is null is passed over: a second reading has no use for changes and metadata.
    struct outputs {
        metadata* facts = nullptr;
        change_queue* changes = nullptr;
        deferred_chains* deferred = nullptr;
        backward_reads* backward = nullptr;
    };

    // Borrows all. `events` may be those of `out.facts`.
    scanner(const event_table& events, const outputs& out, bool heeds_rounds);

    // Fills in the block's number and times, and turns the running totals of group reads into differences.
    // Those of a backward event go to `out.backward` instead.
    void scan(record_block& block);

    // Gives up waiting for records up to `time`.
    void settle(u64 time) { settled_ = std::max(settled_, time); }
    void ignore_deferred_chains() { out_.deferred = nullptr; }

    u64 settled() const { return settled_; }
    bool has_seen_rounds() const { return has_seen_rounds_; }
    u64 first_sample_time() const { return first_sample_time_; }
    // Of all records that have a true one.
    const extent& times() const { return times_; }
    bool has_seen_user_mapping() const { return has_seen_user_mapping_; }
    u64 changes() const { return changes_; }
    u64 short_records() const { return short_records_; }

private:
    void scan_sample(const record& entry, const record_block& block);
    void take_differences(std::string_view body, const attribute& event, moment clock);
    void scan_other(const record& entry, const record_block& block);
    void scan_change(const record& entry, const trailer& end, const record_block& block);
    void scan_deferred_chain(std::string_view bytes);

    const event_table& events_;
    outputs out_;
    bool heeds_rounds_;
    bool has_seen_rounds_ = false;
    bool has_seen_user_mapping_ = false;
    u64 latest_ = 0;
    u64 latest_at_marker_ = 0;
    u64 settled_ = 0;
    u64 first_sample_time_ = ~u64{0};
    u64 blocks_ = 0;
    u64 changes_ = 0;
    u64 short_records_ = 0;
    extent times_;
    running_totals totals_;
    std::vector<backward_reads::value> values_;
};

} // namespace opsift::perf
