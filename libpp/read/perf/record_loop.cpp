#include "libpp/read/perf/record_loop.h"

#include "libpp/read/perf/scanner.h"

#include <deque>

namespace opsift::perf {
namespace {

// It decides which late records are still in time, so it must not depend on the number of threads.
constexpr size_t batch_blocks = 32;
// For less, setting up a second counter takes longer than it saves.
constexpr u64 least_shared = u64{512} << 10;
constexpr std::ptrdiff_t most_blocks_held_of_file = 160;
constexpr u64 most_held_without_rounds = u64{64} << 20;
constexpr u64 most_held_with_rounds = u64{1} << 30;
// Beyond one for each byte of the input, which only a decompression bomb reaches.
constexpr u64 most_extra_changes = 1'000'000;
constexpr u64 end_of_time = ~u64{0};

// The kernel's part of a wait's chain says why it waited.
bool wants_chains(const read_request& request) {
    return request.wants_stacks || request.timing.follows_threads();
}

// An excerpt needs the same positions in both readings, and the files of a directory are open one at a time.
bool may_drop_stacks(const record_inputs& inputs, const read_request& request) {
    return inputs.can_reopen && !request.excerpt && (inputs.parts.size() == 1 || !wants_chains(request));
}

class record_loop {
public:
    record_loop(const record_inputs& inputs, const read_request& request, metadata& facts, recording& target)
        : inputs_(inputs), request_(request), facts_(facts), target_(target), events_(facts.events()),
          drops_stacks_(may_drop_stacks(inputs, request) && window_reader::has_large_stacks(events_)),
          pool_(inputs.can_reopen && inputs.total_size < least_shared ? workers{1} : request.pool),
          decoders_(std::max(1U, request.pool.count),
                    {events_, deferred_, backward_, wants_chains(request), request.wants_branches}) {}

    void run() {
        // The files of a directory overlap in time, whatever markers they may have.
        const bool heeds_rounds = inputs_.parts.size() == 1;
        deferred_chains* const deferred = wants_chains(request_) ? &deferred_ : nullptr;
        scanner first(facts_.events(), {&facts_, &changes_, deferred, &backward_}, heeds_rounds);
        publish_metadata();
        read_all(first);
        target_.add_time(first.times().least);
        target_.add_time(first.times().most);
        if (first_dropped_) {
            scanner second(events_, {.deferred = deferred}, heeds_rounds);
            is_second_reading_ = true;
            read_all(second);
        }
        deferred_.finish(target_.counter(0));
        if (events_.has_backward_event() && !first.has_seen_user_mapping())
            request_.messages->warn(fmt::format("warning: {}: perf record --overwrite overwrote the "
                                                "mappings, so user code has no names. Make "
                                                "-e dummy/no-overwrite/u the first event to keep them.",
                                                facts_.input_name()));
        warn_of_omissions(first.short_records());
    }

private:
    void read_all(scanner& scan) {
        block_reader reader(inputs_, facts_, *request_.messages, drops_stacks_);
        const auto stacks_file =
            drops_stacks_ && wants_chains(request_) ? inputs_.parts.front().open_file() : nullptr;
        const auto count = [&](const record_block& block, unsigned worker) {
            decoders_[worker].count(block, stacks_file.get(), target_.counter(worker));
        };
        for (bool has_more = true; has_more || !ready_.empty();) {
            while (has_more && spare_.size() < batch_blocks)
                spare_.push_back(reader.new_block());
            const std::span<record_block> batch = std::span(spare_).last(has_more ? batch_blocks : 0);
            const size_t filled = reader.fill(batch, pool_, {ready_, count});
            has_more = filled == batch_blocks;
            scan_batch(batch.first(filled), scan, reader.bytes_read());
            std::erase_if(spare_, [](const record_block& block) { return !block.bytes; });
            std::ranges::move(ready_, std::back_inserter(spare_));
            ready_.clear();
            publish_metadata();
            if (has_more && !is_second_reading_) {
                limit_held_blocks(scan);
                if (!events_.has_backward_event())
                    release(scan.settled(), scan);
            } else {
                if (!std::exchange(has_seen_all_, true))
                    backward_.finish();
                release(end_of_time, scan);
            }
            request_.messages->progress("Reading samples", reader.bytes_read(), inputs_.total_size);
        }
    }

    // Takes the blocks that are to be counted.
    void scan_batch(std::span<record_block> blocks, scanner& scan, u64 bytes_read) {
        for (record_block& block : blocks) {
            scan.scan(block);
            if (scan.changes() > bytes_read + most_extra_changes)
                fail(
                    "{}: more mappings and processes than the limit of {} and one for each byte of the input",
                    facts_.input_name(), most_extra_changes);
            if (is_second_reading_ ? block.number >= *first_dropped_ : !first_dropped_)
                held_.push_back(std::move(block));
        }
    }

    // A pipe's events come among its records.
    void publish_metadata() {
        facts_.publish(target_);
        if (events_.size() > 0 && events_[0].has_monotonic_clock)
            target_.use_monotonic_clock();
    }

    void limit_held_blocks(scanner& scan) {
        const auto waiting =
            std::ranges::find_if(held_, [&](auto& block) { return block.latest > scan.settled(); });
        u64 bytes = 0;
        std::for_each(waiting, held_.end(), [&](const record_block& block) { bytes += block.size(); });
        if (inputs_.can_reopen && held_.end() - waiting > most_blocks_held_of_file) {
            first_dropped_ = held_.front().number;
            scan.ignore_deferred_chains();
            std::ranges::move(held_, std::back_inserter(spare_));
            held_.clear();
        } else if (events_.has_backward_event()) {
            if (bytes > most_held_with_rounds)
                fail("{}: more than the limit of 1 GiB of records that perf record --overwrite wrote; save "
                     "it as a plain file first",
                     facts_.input_name());
        } else if (bytes > (scan.has_seen_rounds() ? most_held_with_rounds : most_held_without_rounds)) {
            scan.settle(waiting[batch_blocks].latest);
        }
    }

    void release(u64 time, const scanner& scan) {
        changes_.apply_until(time, events_, target_);
        const u64 first_time = scan.first_sample_time();
        if (first_time != end_of_time && (first_time <= time || !events_.is_timed()))
            target_.start_at(first_time);
        deferred_.settle(held_.empty() ? 0 : held_.front().number, target_.counter(0));
        for (; !held_.empty() && held_.front().latest <= time; held_.pop_front())
            ready_.push_back(std::move(held_.front()));
    }

    void warn_of_omissions(u64 short_records) const {
        u64 unknown_ids = 0;
        for (const sample_decoder& decoder : decoders_) {
            short_records += decoder.short_records();
            unknown_ids += decoder.unknown_ids();
        }
        if (short_records > 0)
            request_.messages->warn(
                fmt::format("warning: {}: skipped incomplete records, too short for their layout: {}",
                            facts_.input_name(), short_records));
        if (unknown_ids > 0)
            request_.messages->warn(fmt::format("warning: {}: skipped samples with an unknown event id: {}",
                                                facts_.input_name(), unknown_ids));
    }

    const record_inputs& inputs_;
    const read_request& request_;
    metadata& facts_;
    recording& target_;
    const event_table& events_;
    bool drops_stacks_;
    workers pool_;
    change_queue changes_;
    deferred_chains deferred_;
    backward_reads backward_;
    std::vector<sample_decoder> decoders_;
    std::deque<record_block> held_;
    std::vector<record_block> ready_;
    std::vector<record_block> spare_;
    std::optional<u64> first_dropped_; // the number of the first block that is left to a second reading
    bool is_second_reading_ = false;
    bool has_seen_all_ = false;
};

} // namespace

void read_records(const record_inputs& inputs, const read_request& request, metadata& facts,
                  recording& target) {
    record_loop(inputs, request, facts, target).run();
}

void decode_records(const record_inputs& inputs, metadata& facts, recording& target,
                    const record_visitor& visit) {
    const event_table& events = facts.events();
    const auto read_all = [&](const scanner::outputs& out,
                              const std::function<void(const record_block&)>& use) {
        // In the same blocks as before, so that records have the same positions.
        block_reader reader(inputs, facts, *target.context().request.messages, false);
        std::vector<record_block> batch;
        std::generate_n(std::back_inserter(batch), batch_blocks, [&] { return reader.new_block(); });
        scanner scan(events, out, inputs.parts.size() == 1);
        while (const size_t filled = reader.fill(batch, workers{1}))
            for (record_block& block : std::span(batch).first(filled)) {
                scan.scan(block);
                use(block);
            }
    };
    backward_reads backward;
    if (events.has_backward_event())
        read_all({.backward = &backward}, [](const record_block&) {});
    backward.finish();

    deferred_chains unused;
    sample_decoder decoder(events, unused, backward, true);
    read_all({}, [&](const record_block& block) {
        block.for_each(events.order(), [&](const record& entry) {
            visit(entry, block.position_of(entry),
                  entry.type == record_type::sample ? &decoder.decode(entry, block, target.counter(0))
                                                    : nullptr);
        });
    });
}

} // namespace opsift::perf
