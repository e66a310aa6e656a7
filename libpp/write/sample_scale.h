// Counts for files that have no periods, such as a session's and gmon.out.
#pragma once

#include "libpp/model/profile.h"

#include <algorithm>
#include <cmath>

namespace opsift {

// Turns costs into numbers of samples that each stand for the same period. What one number loses or gains by
// rounding is made good by the next, so give it the costs in an order that depends on their content alone.
class sample_scale {
public:
    // Leaves the numbers of samples as they are.
    sample_scale() = default;
    explicit sample_scale(double period) : period_(period) {}

    u64 count_of(cost value) {
        if (period_ == 0)
            return value.samples;
        constexpr double largest = 0x1p63;
        const double exact = std::min(static_cast<double>(value.period) / period_ + carried_, largest);
        const double rounded = std::floor(exact + 0.5);
        carried_ = exact - rounded;
        return static_cast<u64>(rounded);
    }

private:
    double period_ = 0;
    double carried_ = 0;
};

// Whether each of the samples stands for `period` events.
inline bool has_period(cost value, u64 period) {
    return value.period == value.samples * period;
}

} // namespace opsift
