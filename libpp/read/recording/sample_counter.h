// Places samples and adds them to a recording's sums. One thread a counter.
#pragma once

#include "libpp/read/recording/process/locator.h"
#include "libpp/read/recording/process/sums.h"
#include "libpp/read/recording/unwind/chain_finder.h"

#include <algorithm>
#include <vector>

namespace opsift::perf {

// The least and the greatest of some numbers.
struct extent {
    u64 least = ~u64{0};
    u64 most = 0;

    void add(u64 value) { add({value, value}); }
    void add(const extent& other) {
        least = std::min(least, other.least);
        most = std::max(most, other.most);
    }
    // What perf makes up has the time 0, or a false one.
    void add_time(u64 time) {
        if (time != 0 && !is_false_time(time))
            add(time);
    }
    u64 width() const { return most < least ? 0 : most - least; }
};

// Of all samples, before any filter.
struct sample_totals {
    struct of_event {
        u64 samples = 0;
        extent periods;
        std::array<u64, 4> ends{}; // by stack_end
    };
    std::vector<of_event> events;
    extent times; // but for false ones
    bool has_false_times = false;
    bool has_data_addresses = false;

    void add(const sample_totals& other);
};

// As by uname; empty if it was not recorded.
struct recorded_host {
    std::string name;
    std::string kernel_release;

    bool operator==(const recorded_host&) const = default;
};

// What the counters of a recording share.
struct counting_context {
    counting_context(const read_request& asked, const size_limit& limit)
        : request(asked), sites(asked), history(asked, sites), stacks(limit) {}

    const read_request& request;
    site_table sites;
    processes history;
    stack_table stacks;
    cell_table cells;
    std::optional<u64> start_time;
    std::optional<processor> machine;
    recorded_host host;
};

class alignas(64) sample_counter {
public:
    // Borrows the context.
    explicit sample_counter(counting_context& shared);

    void add(const sample& taken);

    // For a wait, whose pid and tid some versions of perf have swapped.
    sample with_ids_in_order(sample taken) const;

    // See chain_finder::whole_chain. It does not count the sample.
    std::span<const u64> whole_chain(const sample& taken);

    // Hands over what it has kept back.
    void flush();

    const sample_totals& totals() const { return totals_; }

private:
    static constexpr unsigned recent_bits = 10;

    struct recent_bucket {
        bucket_key key;
        bucket* target = nullptr;
        size_t shard = 0;
    };
    struct stacked_sample {
        placed_sample placed;
        size_t shard;
    };

    bool is_wanted(const sample& taken) const;
    const recent_bucket& bucket_of(const sample& taken, const thread_view& view, place leaf);
    void add_with_stack(const sample& taken, const recent_bucket& into, u64 offset);
    void append_callers(const sample& taken);
    void flush_stacks(bool waits);
    void add_cell(size_t shard, const placed_sample& entry);

    counting_context& shared_;
    const read_request& request_;
    locator places_;
    chain_finder chains_;
    sample_totals totals_;
    u64 region_mask_;
    std::vector<recent_bucket> recent_;

    // Samples that wait for the handles of their stacks.
    std::vector<stacked_sample> stacked_;
    std::vector<stack_query> queries_;
    std::vector<caller> callers_;

    size_t batch_size_;
    std::array<std::vector<placed_sample>, cell_table::shard_count> batches_;
};

} // namespace opsift::perf
