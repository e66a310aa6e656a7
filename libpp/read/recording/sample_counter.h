// Places samples and adds them to a recording's sums. One thread a counter.
#pragma once

#include "libpp/read/recording/branch_sums.h"
#include "libpp/read/recording/history_log.h"
#include "libpp/read/recording/process/locator.h"
#include "libpp/read/recording/process/sums.h"
#include "libpp/read/recording/unwind/chain_finder.h"

#include <algorithm>
#include <memory>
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

// What a recording's events say that it will hold about threads.
struct expected_history {
    std::vector<event_role> roles; // by event
    bool has_switch_records = false;
    bool may_sum_waits = false;
};

// A spot of a recording that is still being read.
struct counted_spot {
    const bucket* target = nullptr;
    u64 offset = 0;
    stack_id callers{};
};

// What the counters of a recording share.
struct counting_context {
    counting_context(const read_request& asked, const size_limit& limit)
        : request(asked), sites(asked), history(asked, sites), stacks(limit),
          is_logging(asked.timing.keeps_times || !asked.timing.demanded.empty() ||
                     asked.timing.lists_threads) {}

    const read_request& request;
    site_table sites;
    processes history;
    stack_table stacks;
    cell_table cells;
    std::optional<u64> start_time;
    std::optional<processor> machine;
    recorded_host host;

    bool is_logging; // the counters keep a history
    expected_history expected;
    std::mutex spots_mutex;
    id_vector<spot_id, counted_spot> spots; // Each counter adds those that are new to it.
};

class alignas(64) sample_counter {
public:
    // Borrows the context.
    explicit sample_counter(counting_context& shared);

    void add(const sample& taken);

    // The sample itself is still to be added.
    void add_branches(const sample& taken, const branch_stack& branches);
    branch_sums take_branches() { return std::move(branches_); }

    // What else goes into the history, if one is kept. A tracepoint is still to be added as a sample.
    bool is_logging() const { return shared_.is_logging; }
    void log_record(const record& entry, const event_table& events) { log_.add_record(entry, events); }
    void log_tracepoint(const sample& taken, std::string_view raw, std::endian order);
    history_log take_log() { return std::move(log_); }

    // For a wait, whose pid and tid some versions of perf have swapped.
    sample with_ids_in_order(sample taken) const;

    // See chain_finder::whole_chain. It does not count the sample.
    std::span<const u64> whole_chain(const sample& taken);

    // Hands over what it has kept back.
    void flush(size_t first_shard = 0);

    const sample_totals& totals() const { return totals_; }

private:
    static constexpr unsigned recent_bits = 10;

    struct recent_bucket {
        u64 task_and_site = 0;
        u64 rest = 0;
        bucket* target = nullptr;
        size_t shard = 0;
    };
    struct stacked_sample {
        placed_sample placed;
        size_t shard;
    };

    struct batch {
        std::unique_ptr<placed_sample[]> samples;
        placed_sample* next = nullptr;
        placed_sample* end = nullptr;
    };

    struct spot_key {
        u64 target = 0;
        u64 offset = 0;
        stack_digest callers;

        bool operator==(const spot_key&) const = default;
    };
    struct known_spot {
        spot_id id{};
        stack_id callers{};
    };

    bool is_wanted(const sample& taken) const;
    place leaf_of(const sample& taken);
    const event_role& role_of(const sample& taken) const;
    void add_to_log(const sample& taken);
    known_spot spot_of(const recent_bucket& into, u64 offset);
    const recent_bucket& bucket_of(const sample& taken, const thread_view& view, place leaf);
    u32 number_task(const sample& taken, const thread_view& view);
    bucket_key key_of(const sample& taken, const thread_view& view) const;
    bucket& find_bucket(const sample& taken, const thread_view& view, site_id site, u64 region);
    void add_with_stack(const sample& taken, const recent_bucket& into, u64 offset);
    void append_callers(const sample& taken);
    void flush_stacks(bool waits);
    void add_cell(size_t shard, const placed_sample& entry);
    void empty_batch(size_t shard);

    counting_context& shared_;
    const read_request& request_;
    locator places_;
    chain_finder chains_;
    sample_totals totals_;
    u64 region_mask_;
    std::vector<recent_bucket> recent_;
    hash_map<bucket_key, u32, hash_bytes> tasks_; // numbers the parts of keys that go by the thread

    // Samples that wait for the handles of their stacks.
    std::vector<stacked_sample> stacked_;
    std::vector<stack_query> queries_;
    std::vector<caller> callers_;

    size_t batch_size_;
    std::array<batch, cell_table::shard_count> batches_;

    branch_sums branches_;
    history_log log_;
    hash_map<spot_key, known_spot, hash_bytes> spots_;
};

} // namespace opsift::perf
