// What sessions and gmon files can hold of a profile: calls but no stacks, and counts but no periods.
#pragma once

#include "libpp/model/profile.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace opsift {

struct code_place {
    image_id image{};
    u64 offset = 0;
};

// Some of a profile.
struct profile_part {
    std::vector<const slice*> slices;
    std::vector<const edge_slice*> edges;
};

using call_visitor = std::function<void(code_place caller, code_place callee, cost value)>;

// As operf counts: a sample counts for each adjacent pair of its frames, and return addresses stay as they
// are. A pair may come several times.
void for_each_call(const profile& samples, const profile_part& chosen, const call_visitor& visit);

// Turns costs into numbers of samples that each stand for the same period. What one number loses or gains by
// rounding is made good by the next, so give it the costs in an order that depends on their content alone.
class sample_scale {
public:
    // A period of 0 leaves the numbers of samples as they are.
    explicit sample_scale(double period = 0) : period_(period) {}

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

// What a count of an event of time stands for. A mean period would not do, as waits are of any length.
inline constexpr u64 nanoseconds_of_count = 10'000;

// Whether each of the samples stands for `period` events.
inline bool has_period(cost value, u64 period) {
    return value.period == value.samples * period;
}

} // namespace opsift
