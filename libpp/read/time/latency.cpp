#include "libpp/read/time/latency.h"

#include <algorithm>

namespace opsift {

running_count::running_count(std::vector<u64> starts, std::vector<u64> ends, workers pool)
    : starts_{std::move(starts)}, ends_{std::move(ends)} {
    parallel_for(pool, 2, [&](size_t side) {
        bounds& own = side == 0 ? starts_ : ends_;
        std::ranges::sort(own.times);
        own.shares.reserve(own.times.size());
    });
    double share = 0;
    u64 now = 0;
    while (ends_.shares.size() < ends_.times.size()) {
        const size_t started = starts_.shares.size();
        const size_t ended = ends_.shares.size();
        const bool is_start = started < starts_.times.size() && starts_.times[started] <= ends_.times[ended];
        const u64 next = is_start ? starts_.times[started] : ends_.times[ended];
        if (started > ended)
            share += static_cast<double>(next - now) / static_cast<double>(started - ended);
        now = next;
        (is_start ? starts_ : ends_).shares.push_back(share);
    }
}

size_t running_count::at(u64 time) const {
    const auto passed = [&](const bounds& side) {
        return static_cast<size_t>(std::ranges::upper_bound(side.times, time) - side.times.begin());
    };
    return std::max<size_t>(1, passed(starts_) - passed(ends_));
}

double running_count::bounds::share_at(u64 time) const {
    return shares[static_cast<size_t>(std::ranges::lower_bound(times, time) - times.begin())];
}

double running_count::share_of(u64 start, u64 end) const {
    return ends_.share_at(end) - starts_.share_at(start);
}

} // namespace opsift
