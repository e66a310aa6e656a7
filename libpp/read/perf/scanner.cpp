#include "libpp/read/perf/scanner.h"

#include <algorithm>
#include <cstring>

namespace opsift::perf {

scanner::scanner(const event_table& events, const outputs& out, bool heeds_rounds)
    : events_(events), out_(out), heeds_rounds_(heeds_rounds) {}

void scanner::scan(record_block& block) {
    block.number = blocks_++;
    block.settled_before = settled_;
    const auto scan_record = [&](const record& entry) {
        entry.type == record_type::sample ? scan_sample(entry, block) : scan_other(entry, block);
    };
    if (block.surveyed_events == events_.size())
        for (const u32 at : block.notable)
            scan_record(record_at(block.bytes.get() + at, events_.order()));
    else
        block.for_each(events_.order(), scan_record);
    // What was written backwards waits for the end, even if it has no times.
    block.latest = std::max<u64>(latest_, events_.has_backward_event() ? 1 : 0);
}

// Whoever counts the sample will report what is wrong with it.
void scanner::scan_sample(const record& entry, const record_block& block) {
    const std::string_view body = entry.body;
    const u32 number = events_.event_of_sample(body);
    if (number == no_event || body.size() < events_[number].fixed_size) [[unlikely]]
        return;
    const attribute& event = events_[number];
    const u64 time = event.has(field::time) ? load<u64>(body.data() + event.time_at, events_.order()) : 0;
    if (event.has(field::time) && !is_false_time(time)) {
        first_sample_time_ = std::min(first_sample_time_, time);
        times_.add_time(time);
        if (events_.is_timed())
            latest_ = std::max(latest_, time);
    }
    if (event.has(field::read)) [[unlikely]]
        take_differences(body, event,
                         {events_.is_timed() ? time : 0, event.order_at(block.position_of(entry))});
}

void scanner::take_differences(std::string_view body, const attribute& event, moment clock) {
    const std::endian order = events_.order();
    const counter_values values = counter_values_in(body, event, order);
    if (values.end > body.size())
        return;

    values_.clear();
    for (size_t member = 0; member < values.count; ++member) {
        // The block's bytes are ours to change.
        char* const value = const_cast<char*>(body.data()) + values.first_at + member * values.stride;
        const counter_key counter = counter_of(member, values, body, event, events_);
        const u64 total = load<u64>(value, order);
        if (event.is_backward) {
            values_.push_back({counter, total});
        } else {
            const u64 rise = totals_.rise_of(counter, total);
            std::memcpy(value, &rise, sizeof rise);
        }
    }
    if (out_.backward) {
        const u64 period = event.has(field::period) ? load<u64>(body.data() + event.period_at, order)
                           : event.is_frequency     ? 0
                                                    : event.rate;
        out_.backward->add(clock, period, values_);
    }
}

void scanner::scan_other(const record& entry, const record_block& block) {
    const trailer end = entry.type < record_type::attribute ? events_.trailer_of(entry.body) : trailer();
    if (entry.body.size() >= end.size)
        times_.add_time(end.time);
    try {
        // A backward ring buffer is read once, at the end, when its records are older than any marker.
        if (entry.type == record_type::finished_round && heeds_rounds_ && !events_.has_backward_event()) {
            // Records may still come that are older than some before this marker, but not before the last.
            settle(std::exchange(latest_at_marker_, latest_));
            has_seen_rounds_ = true;
        } else if (change_size(entry.type) != 0) {
            scan_change(entry, end, block);
        } else if (entry.type == record_type::deferred_chain && out_.deferred) {
            scan_deferred_chain(entry.body);
        } else if (out_.facts) {
            out_.facts->add(entry);
        }
    } catch (const too_short&) {
        ++short_records_;
    }
}

void scanner::scan_change(const record& entry, const trailer& end, const record_block& block) {
    if (entry.body.size() < change_size(entry.type) + end.size) {
        ++short_records_;
        return;
    }
    const u64 time = events_.is_timed() ? end.time : 0;
    latest_ = std::max(latest_, time);
    changes_ += 1 + entry.body.size() / 256; // A long one is kept whole.
    has_seen_user_mapping_ |= (entry.type == record_type::mmap || entry.type == record_type::mmap2) &&
                              mode_of(entry.misc) == cpu_mode::user;
    if (!out_.changes)
        return;
    const std::string_view body = entry.body.substr(0, entry.body.size() - end.size);
    bool is_made_up = events_.is_timed() && time == 0;
    u64 position = block.position_of(entry);
    if (events_.has_backward_event()) {
        // What perf makes up is in no ring buffer, and has a trailer of zeros.
        is_made_up |=
            end.size != 0 && entry.body.find_first_not_of('\0', body.size()) == std::string_view::npos;
        position = is_made_up ? position : events_[end.event].order_at(position);
    }
    out_.changes->add({entry.type, entry.misc, body}, {time != 0 ? time : settled_, position}, is_made_up);
}

void scanner::scan_deferred_chain(std::string_view bytes) {
    byte_cursor body(bytes, events_.order(), {});
    const u64 cookie = body.read<u64>();
    byte_cursor chain(body.take(body.read<u64>(), sizeof(u64)), events_.order(), {});
    std::vector<u64> addresses;
    while (chain.left() > 0)
        addresses.push_back(chain.read<u64>());
    out_.deferred->add_user_half(cookie, std::move(addresses), blocks_ - 1);
}

} // namespace opsift::perf
