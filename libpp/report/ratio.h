// One event's period over another's, and how far the numbers of samples let it be trusted.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

// Of each event. With fewer, the interval spans a factor of six, and says next to nothing.
inline constexpr u64 fewest_ratio_samples = 10;

struct ratio_estimate {
    double value = 0;
    // Of the 95% interval. An input that has weights and no numbers of samples gives none.
    std::optional<double> low, high;
};

// Nothing if the samples are too few.
std::optional<ratio_estimate> estimate_ratio(const cost& numerator, const cost& denominator);

// That of a row's costs, or an address's or a call's.
std::optional<ratio_estimate> estimate_ratio(const report& built, const ratio_pair& pair,
                                             stretch<class_cost> costs);

// That of the whole report.
std::optional<ratio_estimate> estimate_total_ratio(const report& built, const ratio_pair& pair);

// Pairs the classes of the events that `name`, A/B, means. On a hybrid CPU each kind of core has pairs of its
// own. Throws, saying what would do, if there is no pair.
ratio find_ratio(const report& built, const std::string& name);

} // namespace opsift
