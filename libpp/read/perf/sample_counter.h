// Places samples and adds them to a recording's sums. One thread a counter.
#pragma once

#include "libpp/read/perf/locator.h"
#include "libpp/read/perf/sums.h"
#include "libpp/read/perf/unwinder.h"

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
};

// Of all samples, before any filter.
struct sample_totals {
    struct of_event {
        u64 samples = 0;
        extent periods;
    };
    std::vector<of_event> events;
    extent times;
    bool has_data_addresses = false;

    void add(const sample_totals& other);
};

// What the counters of a recording share.
struct counting_context {
    explicit counting_context(const read_request& asked)
        : request(asked), sites(asked.archive), history(asked, sites) {}

    const read_request& request;
    site_table sites;
    processes history;
    sums counted;
    std::optional<u64> start_time;
};

class alignas(64) sample_counter {
public:
    // Borrows the context.
    explicit sample_counter(counting_context& shared);

    void add(const sample& taken);

    // Hands over what it has kept back.
    void flush();

    const sample_totals& totals() const { return totals_; }

private:
    bool is_wanted(const sample& taken) const;
    bucket_id bucket_of(const sample& taken, const thread_view& view, site_id site);
    void add_with_stack(const sample& taken, const cell_table::one_sample& entry);
    void append_callers(const sample& taken);
    void flush_stacks();
    void add_cell(const cell_table::one_sample& entry);

    counting_context& shared_;
    const read_request& request_;
    locator places_;
    unwinder unwinder_;
    sample_totals totals_;
    hash_map<bucket_key, bucket_id, hash_bytes> buckets_;

    // Samples that wait for the handles of their stacks.
    std::vector<cell_table::one_sample> stacked_;
    std::vector<stack_query> queries_;
    std::vector<caller> callers_;

    std::array<std::vector<cell_table::one_sample>, cell_table::shard_count> cells_;
};

} // namespace opsift::perf
