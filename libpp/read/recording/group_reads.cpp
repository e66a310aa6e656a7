#include "libpp/read/recording/group_reads.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace opsift::perf {

counter_key counter_of(size_t member, const counter_values& values, std::string_view body,
                       const attribute& event, const event_table& events) {
    const bool is_by_thread = event.is_inherited && event.has(field::tid);
    const u64 thread = is_by_thread ? load<u32>(body.data() + event.tid_at + sizeof(u32), events.order()) : 0;
    if (values.id_after == 0)
        return {events.id_of_sample(body), pair_key(member, thread)};
    return {
        load<u64>(body.data() + values.first_at + member * values.stride + values.id_after, events.order()),
        thread};
}

u64 running_totals::rise_of(const counter_key& counter, u64 total) {
    const u64 before = std::exchange(totals_[counter], total);
    // A total that has fallen is of a new thread with an old number.
    return total >= before ? total - before : total;
}

void leave_out_overwritten(std::span<u64> totals, u64 period) {
    // A clock that samples only user code runs on for some periods while the kernel starts the program.
    constexpr u64 most_periods = 100;
    if (totals.empty() || period == 0 || totals.front() / most_periods <= period)
        return;
    const double share = static_cast<double>(period) / static_cast<double>(totals.front());
    for (u64& total : totals)
        total = static_cast<u64>(std::llround(static_cast<double>(total) * share));
}

void backward_reads::add(moment clock, u64 period, std::span<const value> values) {
    if (values.empty())
        return;
    reads_.push_back({clock, period, amounts_.size(), values.size()});
    for (const auto& [counter, total] : values) {
        counters_.push_back(counter);
        amounts_.push_back(total);
    }
}

void backward_reads::finish() {
    std::ranges::sort(reads_, {}, &read::clock);
    running_totals totals;
    for (const read& each : reads_) {
        const bool is_oldest = !totals.has_seen(counters_[each.first]);
        for (size_t at = each.first; at < each.first + each.count; ++at)
            amounts_[at] = totals.rise_of(counters_[at], amounts_[at]);
        if (is_oldest)
            leave_out_overwritten(std::span(amounts_).subspan(each.first, each.count), each.period);
    }
    counters_ = {};
}

std::span<const u64> backward_reads::rises_at(moment clock) const {
    const auto found = std::ranges::lower_bound(reads_, clock, {}, &read::clock);
    if (found == reads_.end() || found->clock != clock)
        return {};
    return std::span(amounts_).subspan(found->first, found->count);
}

} // namespace opsift::perf
