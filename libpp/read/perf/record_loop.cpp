#include "libpp/read/perf/record_loop.h"

#include "libpp/read/perf/scanner.h"

#include <deque>

namespace opsift::perf {
namespace {

constexpr size_t blocks_in(size_t mebibytes) {
    return (mebibytes << 20) / record_block::capacity;
}

constexpr size_t batch_blocks = blocks_in(4);
constexpr size_t most_held_of_file = blocks_in(20);
constexpr size_t most_held_without_rounds = blocks_in(64);
constexpr size_t most_held_with_rounds = blocks_in(1024);
// Beyond one for each byte of the input, which only a decompression bomb reaches.
constexpr u64 most_extra_changes = 1'000'000;
constexpr u64 end_of_time = ~u64{0};

// The kernel's part of a wait's chain says why it waited.
bool wants_chains(const read_request& request) {
    return request.wants_stacks || request.timing.follows_threads();
}

// The blocks of all parts, one part after another.
class block_reader {
public:
    block_reader(const record_inputs& inputs, metadata& facts, diagnostics& messages)
        : inputs_(inputs), facts_(facts), messages_(messages) {}

    bool next(record_block& block) {
        while (!stream_ || !stream_->next(block)) {
            if (next_part_ == inputs_.parts.size())
                return false;
            read_before_ = bytes_read();
            stream_.emplace(inputs_.parts[next_part_++], facts_.events().order(), messages_,
                            [this](std::string_view data) { facts_.add_tracing_data(data); });
        }
        return true;
    }

    u64 bytes_read() const { return read_before_ + (stream_ ? stream_->bytes_read() : 0); }

private:
    const record_inputs& inputs_;
    metadata& facts_;
    diagnostics& messages_;
    size_t next_part_ = 0;
    u64 read_before_ = 0;
    std::optional<record_stream> stream_;
};

class record_loop {
public:
    record_loop(const record_inputs& inputs, const read_request& request, metadata& facts, recording& target)
        : inputs_(inputs), request_(request), facts_(facts), target_(target), events_(facts.events().order()),
          decoders_(std::max(1U, request.pool.count),
                    {events_, deferred_, backward_, wants_chains(request), request.wants_branches}) {}

    void run() {
        // The files of a directory overlap in time, whatever markers they may have.
        const bool heeds_rounds = inputs_.parts.size() == 1;
        deferred_chains* const deferred = wants_chains(request_) ? &deferred_ : nullptr;
        scanner first(facts_.events(), {&facts_, &changes_, deferred, &backward_}, heeds_rounds);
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
        block_reader reader(inputs_, facts_, *request_.messages);
        for (bool has_more = true; has_more || !ready_.empty();) {
            parallel_for_workers(request_.pool, 1 + ready_.size(), [&](size_t task, unsigned worker) {
                if (task > 0)
                    decoders_[worker].count(ready_[task - 1], target_.counter(worker));
                else if (has_more)
                    has_more = read_batch(reader, scan);
            });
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

    // False at the end of the input.
    bool read_batch(block_reader& reader, scanner& scan) {
        for (size_t count = 0; count < batch_blocks; ++count) {
            if (spare_.empty())
                spare_.emplace_back();
            record_block& block = spare_.back();
            if (!reader.next(block))
                return false;
            scan.scan(block);
            if (scan.changes() > reader.bytes_read() + most_extra_changes)
                fail(
                    "{}: more mappings and processes than the limit of {} and one for each byte of the input",
                    facts_.input_name(), most_extra_changes);
            if (is_second_reading_ ? block.number >= *first_dropped_ : !first_dropped_) {
                held_.push_back(std::move(block));
                spare_.pop_back();
            }
        }
        return true;
    }

    // The threads that count have their own copy, since a pipe's events come among its records.
    void publish_metadata() {
        facts_.publish(target_);
        if (events_.size() == facts_.events().size())
            return;
        events_ = facts_.events();
        if (events_[0].has_monotonic_clock)
            target_.use_monotonic_clock();
    }

    void limit_held_blocks(scanner& scan) {
        const auto waiting =
            std::ranges::find_if(held_, [&](auto& block) { return block.latest > scan.settled(); });
        const auto count = static_cast<size_t>(held_.end() - waiting);
        if (inputs_.can_reopen && count > most_held_of_file) {
            first_dropped_ = held_.front().number;
            scan.ignore_deferred_chains();
            std::ranges::move(held_, std::back_inserter(spare_));
            held_.clear();
        } else if (events_.has_backward_event()) {
            if (count > most_held_with_rounds)
                fail("{}: more than the limit of 1 GiB of records that perf record --overwrite wrote; save "
                     "it as a plain file first",
                     facts_.input_name());
        } else if (count > (scan.has_seen_rounds() ? most_held_with_rounds : most_held_without_rounds)) {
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
    event_table events_;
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
    record_block block;
    const auto read_all = [&](const scanner::outputs& out, const std::function<void()>& use_block) {
        block_reader reader(inputs, facts, *target.context().request.messages);
        for (scanner scan(events, out, inputs.parts.size() == 1); reader.next(block); use_block())
            scan.scan(block);
    };
    backward_reads backward;
    if (events.has_backward_event())
        read_all({.backward = &backward}, [] {});
    backward.finish();

    deferred_chains unused;
    sample_decoder decoder(events, unused, backward, true);
    read_all({}, [&] {
        block.for_each(events.order(), [&](const record& entry) {
            visit(entry, block.position_of(entry),
                  entry.type == record_type::sample ? &decoder.decode(entry, block, target.counter(0))
                                                    : nullptr);
        });
    });
}

} // namespace opsift::perf
