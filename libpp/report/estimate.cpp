// An interval is the widest of three, so a change has to pass three tests. Welch's is the one that usually
// decides. Student's covers the case where Welch's is too narrow or cannot be had: a side with fewer runs,
// whose spread happens to be small or is unknown. Poisson's is the floor, and all there is for single runs.
#include "libpp/report/estimate.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace opsift {
namespace {

// Of an event's risk. The symbols share the rest.
constexpr double part_of_total = 0.2;

// By default Boost works in long double, which is several times slower and differs between processors.
using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double square(double value) {
    return value * value;
}

double t_margin(double variance, double degrees, double risk) {
    const boost::math::students_t_distribution<double, in_double> spread(degrees);
    return std::sqrt(variance) * quantile(complement(spread, risk / 2));
}

double floored_variance(const side_summary& side) {
    return std::max(side.variance, side.sampling_variance);
}

double welch_margin(const side_summary& left, const side_summary& right, double risk) {
    if (left.runs < 2 || right.runs < 2 || left.variance + right.variance == 0)
        return 0;
    const auto margin_for = [&](double of_left, double of_right) {
        const double variance = of_left + of_right;
        const double degrees = 1 / (square(of_left / variance) / (left.runs - 1) +
                                    square(of_right / variance) / (right.runs - 1));
        return t_margin(variance, degrees, risk);
    };
    const double observed = margin_for(left.variance / left.runs, right.variance / right.runs);
    if ((left.variance < left.sampling_variance) == (right.variance < right.sampling_variance))
        return observed;
    // A side whose runs happen to agree would take its degrees of freedom away, and so widen the interval.
    return std::min(observed,
                    margin_for(floored_variance(left) / left.runs, floored_variance(right) / right.runs));
}

double student_margin(const side_summary& left, const side_summary& right, double risk) {
    // With as many runs on each side it is never wider than Welch's.
    if (left.runs == right.runs)
        return 0;
    const double degrees = left.runs + right.runs - 2;
    const double pooled = ((left.runs - 1) * left.variance + (right.runs - 1) * right.variance) / degrees;
    return t_margin(pooled * (1 / left.runs + 1 / right.runs), degrees, risk);
}

double poisson_margin(const side_summary& left, const side_summary& right, double risk) {
    const double of_means = floored_variance(left) / left.runs + floored_variance(right) / right.runs;
    // A side without samples shows no noise, though at a low rate it may simply have missed the row. So
    // also take the noise that the two would have if nothing had changed.
    const double left_exposure = left.runs / left.sample_period;
    const double right_exposure = right.runs / right.sample_period;
    const double if_unchanged = left.mean / right_exposure + right.mean / left_exposure;
    const boost::math::normal_distribution<double, in_double> spread;
    return std::sqrt(std::max(of_means, if_unchanged)) * quantile(complement(spread, risk / 2));
}

// Adding 0 turns -0 into 0.
double in_thousandths(double value) {
    return std::round(value * 1000) / 1000 + 0.0;
}

// Over the runs of both sides, so that it says nothing about their difference.
double weight_of(const both_sides& row) {
    return row.baseline.mean * row.baseline.runs + row.candidate.mean * row.candidate.runs;
}

} // namespace

side_summary summarize_runs(std::span<const cost> runs, double usual_period) {
    side_summary side{.runs = static_cast<double>(runs.size()), .sample_period = usual_period};
    double period = 0;
    double samples = 0;
    for (const cost& run : runs) {
        if (run.period == 0)
            continue;
        const auto count = static_cast<double>(std::max<u64>(run.samples, 1));
        period += static_cast<double>(run.period);
        samples += count;
        side.sampling_variance += square(static_cast<double>(run.period)) / count / side.runs;
    }
    side.mean = period / side.runs;
    if (samples > 0)
        side.sample_period = period / samples;
    if (runs.size() > 1)
        for (const cost& run : runs)
            side.variance += square(static_cast<double>(run.period) - side.mean) / (side.runs - 1);
    return side;
}

std::string_view name_of(verdict found) {
    constexpr std::array<std::string_view, 5> names = {"slower", "new", "faster", "gone", "same"};
    return names[static_cast<size_t>(found)];
}

estimate estimate_change(const both_sides& row, double risk) {
    const auto& [before, after] = row;
    const double change = after.mean - before.mean;
    const double margin = std::max({welch_margin(before, after, risk), student_margin(before, after, risk),
                                    poisson_margin(before, after, risk)});
    estimate result{in_thousandths(before.mean), in_thousandths(after.mean), in_thousandths(change),
                    in_thousandths(change - margin), in_thousandths(change + margin)};
    if (result.low > 0)
        result.found = before.mean == 0 ? verdict::appeared : verdict::slower;
    else if (result.high < 0)
        result.found = after.mean == 0 ? verdict::gone : verdict::faster;
    return result;
}

// A weighted Bonferroni correction. Equal parts would spend most of the risk on the many rows that are too
// light to matter, and with few runs the heavy ones would pay dearly: so half goes by cost.
std::vector<estimate> estimate_changes(std::span<const both_sides> rows, double risk, workers pool) {
    double weights = 0;
    for (const both_sides& row : rows.subspan(1))
        weights += weight_of(row);
    const auto part_of = [&](size_t at) {
        if (at == 0)
            return part_of_total;
        const double equal = 1 / static_cast<double>(rows.size() - 1);
        return (1 - part_of_total) * (equal + (weights > 0 ? weight_of(rows[at]) / weights : equal)) / 2;
    };
    std::vector<estimate> estimates(rows.size());
    parallel_ranges(pool, rows.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t at = begin; at < end; ++at)
            estimates[at] = estimate_change(rows[at], risk * part_of(at));
    });
    return estimates;
}

} // namespace opsift
