#include "libpp/read/perf/scanner.h"

#include <cstring>

namespace opsift::perf {

scanner::scanner(const event_table& events, const outputs& out, bool heeds_rounds)
    : events_(events), out_(out), heeds_rounds_(heeds_rounds) {}

void scanner::scan(record_block& block) {
    block.number = blocks_++;
    block.settled_before = settled_;
    block.for_each(events_.order(), [&](const record& entry) {
        if (entry.type == record_type::sample) [[likely]]
            scan_sample(entry.body);
        else
            scan_other(entry, block);
    });
    block.latest = latest_;
}

// Whoever counts the sample will report what is wrong with it.
inline void scanner::scan_sample(std::string_view body) {
    const u32 number = events_.event_of_sample(body);
    if (number == no_event || body.size() < events_[number].fixed_size) [[unlikely]]
        return;
    const attribute& event = events_[number];
    if (event.has(field::time)) {
        const u64 time = load<u64>(body.data() + event.time_at, events_.order());
        first_sample_time_ = std::min(first_sample_time_, time);
        if (events_.is_timed())
            latest_ = std::max(latest_, time);
    }
    if (event.has(field::read)) [[unlikely]]
        take_differences(body, number);
}

void scanner::take_differences(std::string_view body, u32 number) {
    const attribute& event = events_[number];
    const std::endian order = events_.order();
    const counter_values values = counter_values_in(body, event, order);
    if (values.end > body.size())
        return;
    const bool is_by_thread = event.is_inherited && event.has(field::tid);
    const u64 thread = is_by_thread ? load<u32>(body.data() + event.tid_at + sizeof(u32), order) : 0;

    for (size_t member = 0; member < values.count; ++member) {
        // The block's bytes are ours to change.
        char* const value = const_cast<char*>(body.data()) + values.first_at + member * values.stride;
        const std::array<u64, 2> counter =
            values.id_after != 0 ? std::array{load<u64>(value + values.id_after, order), thread}
                                 : std::array{events_.id_of_sample(body), pair_key(member, thread)};
        const u64 total = load<u64>(value, order);
        const u64 before = std::exchange(totals_[counter], total);
        // A total that has fallen is of a new thread with an old number.
        const u64 difference = total >= before ? total - before : total;
        std::memcpy(value, &difference, sizeof difference);
    }
}

void scanner::scan_other(const record& entry, const record_block& block) {
    try {
        if (entry.type == record_type::finished_round && heeds_rounds_) {
            // Records may still come that are older than some before this marker, but not before the last.
            settle(std::exchange(latest_at_marker_, latest_));
            has_seen_rounds_ = true;
        } else if (change_size(entry.type) != 0) {
            scan_change(entry, block);
        } else if (entry.type == record_type::deferred_chain && out_.deferred) {
            scan_deferred_chain(entry.body);
        } else if (out_.facts) {
            out_.facts->add(entry);
        }
    } catch (const too_short&) {
        ++short_records_;
    }
}

void scanner::scan_change(const record& entry, const record_block& block) {
    const trailer end = events_.trailer_of(entry.body);
    if (entry.body.size() < change_size(entry.type) + end.size) {
        ++short_records_;
        return;
    }
    const u64 time = events_.is_timed() ? end.time : 0;
    latest_ = std::max(latest_, time);
    changes_ += 1 + entry.body.size() / 256; // A long one is kept whole.
    if (out_.changes)
        out_.changes->add({entry.type, entry.misc, entry.body.substr(0, entry.body.size() - end.size)},
                          {time != 0 ? time : settled_, block.position_of(entry)},
                          events_.is_timed() && time == 0);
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
