// An interval is the widest of three, so a change has to pass three tests. Welch's is the one that usually
// decides. Student's covers the case where Welch's is too narrow or cannot be had: a side with fewer runs,
// whose spread happens to be small or is unknown. Poisson's is the floor. Single runs get an allowance
// besides.
#include "libpp/compare/estimate.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

namespace opsift {
namespace {

// Of an event's risk. The symbols share the rest.
constexpr double part_of_total = 0.2;

// Between two runs of one program on a shared machine, all costs changed together by up to this factor in 19
// pairs of 20, and each function's besides by this standard deviation. doc/comparing.md has the measurement.
constexpr double speed_factor = 1.7;
constexpr double own_deviation = 0.08;

// A run that does not say how many samples it has is taken to have between these.
constexpr double least_samples = 200;
constexpr double most_samples = 1e6;

// By default Boost works in long double, which is several times slower and differs between processors.
using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double square(double value) {
    return value * value;
}

double t_margin(double variance, double degrees, double risk) {
    const boost::math::students_t_distribution<double, in_double> spread(degrees);
    return std::sqrt(variance) * quantile(complement(spread, risk / 2));
}

double normal_margin(double variance, double risk) {
    return std::sqrt(variance) *
           quantile(complement(boost::math::normal_distribution<double, in_double>(), risk / 2));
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

double poisson_variance(const side_summary& left, const side_summary& right) {
    const double of_means = floored_variance(left) / left.runs + floored_variance(right) / right.runs;
    // A side without samples shows no noise, though at a low rate it may simply have missed the row. So
    // also take the noise that the two would have if nothing had changed.
    const double left_exposure = left.runs / left.sample_period;
    const double right_exposure = right.runs / right.sample_period;
    const double if_unchanged =
        (left.mean - left.measured) / right_exposure + (right.mean - right.measured) / left_exposure;
    return std::max(of_means, if_unchanged);
}

// Adding 0 turns -0 into 0.
double in_thousandths(double value) {
    return std::round(value * 1000) / 1000 + 0.0;
}

// Over the runs of both sides, so that it says nothing about their difference.
double weight_of(const both_sides& row) {
    return row.baseline.mean * row.baseline.runs + row.candidate.mean * row.candidate.runs;
}

estimate with_interval(const both_sides& row, double low, double high) {
    const auto& [before, after] = row;
    estimate result{in_thousandths(before.mean), in_thousandths(after.mean),
                    in_thousandths(after.mean - before.mean), in_thousandths(low), in_thousandths(high)};
    if (result.low > 0)
        result.found = before.mean == 0 ? verdict::appeared : verdict::slower;
    else if (result.high < 0)
        result.found = after.mean == 0 ? verdict::gone : verdict::faster;
    return result;
}

side_summary single_run(double mean, double sample_period, double measured = 0) {
    return {.runs = 1,
            .mean = mean,
            .sampling_variance = (mean - measured) * sample_period,
            .sample_period = sample_period,
            .measured = measured};
}

// Where the number of samples is lost, the lightest rows tell what one weighs, as in a real profile they have
// one. In a profile of a few large rows they tell little. Weights that are small enough to be counts, or
// milliseconds, are all multiples of it.
double guess_sample_period(std::span<const both_sides> rows, side_summary both_sides::* side) {
    const double total = (rows.front().*side).mean;
    std::vector<double> weights;
    u64 divisor = 0;
    for (const both_sides& row : rows.subspan(1))
        if (const double weight = (row.*side).mean; weight > 0) {
            weights.push_back(weight);
            divisor = total < most_samples ? std::gcd(divisor, static_cast<u64>(weight)) : 0;
        }
    if (weights.empty())
        return 1;
    const auto light = weights.begin() + std::ssize(weights) / 10;
    std::ranges::nth_element(weights, light);
    return std::max(1.0,
                    std::min(divisor != 0 ? static_cast<double>(divisor) : *light, total / least_samples));
}

// The least by which `after` exceeds `before`. The machine may have been slower for it: by as much as the
// rest of the profile grew, and if there is no rest to tell, by all of `most_slowdown`.
double least_excess(const side_summary& before, const side_summary& after, const side_summary& whole_before,
                    const side_summary& whole_after, double most_slowdown, double deviation, double risk) {
    const double rest_before = whole_before.mean - before.mean;
    const double rest_after = whole_after.mean - after.mean;
    double slowdown = most_slowdown;
    if (rest_before > 0 && rest_after > 0) {
        const double doubt =
            std::sqrt(whole_before.sample_period / rest_before + whole_after.sample_period / rest_after);
        slowdown = std::max(rest_after / rest_before * std::exp(std::min(doubt, 1.0)), 1.0);
        // The rest says little about a row that is most of the profile: a neighbour slows some code more than
        // other.
        const double share = (before.mean + after.mean) / (whole_before.mean + whole_after.mean);
        slowdown = std::min(slowdown * std::pow(most_slowdown, square(share)), most_slowdown);
    }
    const side_summary evened =
        single_run(after.mean / slowdown, after.sample_period / slowdown, after.measured / slowdown);
    const double own_variance = 2 * square(deviation * (before.mean + evened.mean) / 2);
    return evened.mean - before.mean - normal_margin(poisson_variance(before, evened) + own_variance, risk);
}

class single_runs {
public:
    single_runs(std::span<const both_sides> rows, event_traits traits)
        : most_slowdown_(traits.follows_speed ? speed_factor : 1) {
        if (!traits.counts_samples)
            periods_ = {guess_sample_period(rows, &both_sides::baseline),
                        guess_sample_period(rows, &both_sides::candidate)};
        whole_ = sampled(rows.front());
    }

    estimate of(const both_sides& row, bool is_total, double risk) const {
        const auto [before, after] = sampled(row);
        // The machine's speed was measured on totals, so it holds their own noise.
        const double deviation = is_total && most_slowdown_ > 1 ? 0 : own_deviation;
        return with_interval(
            row,
            least_excess(before, after, whole_.baseline, whole_.candidate, most_slowdown_, deviation, risk),
            -least_excess(after, before, whole_.candidate, whole_.baseline, most_slowdown_, deviation, risk));
    }

private:
    both_sides sampled(const both_sides& row) const {
        return periods_ ? both_sides{single_run(row.baseline.mean, periods_->first),
                                     single_run(row.candidate.mean, periods_->second)}
                        : row;
    }

    double most_slowdown_;
    std::optional<std::pair<double, double>> periods_; // of a sample on each side, if they are a guess
    both_sides whole_;
};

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

side_summary summarize_measured_runs(std::span<const cost> runs, double sample_period) {
    side_summary side = summarize_runs(runs, sample_period);
    double sampled = 0;
    for (const cost& run : runs)
        sampled +=
            std::min(static_cast<double>(run.period), static_cast<double>(run.samples) * sample_period);
    side.sample_period = sample_period;
    side.sampling_variance = sampled / side.runs * sample_period;
    side.measured = std::max(0.0, side.mean - sampled / side.runs);
    return side;
}

side_summary summarize_exact_runs(std::span<const cost> runs) {
    side_summary side = summarize_runs(runs, 1);
    side.sampling_variance = 0;
    side.measured = side.mean;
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
                                    normal_margin(poisson_variance(before, after), risk)});
    return with_interval(row, change - margin, change + margin);
}

// A weighted Bonferroni correction. Equal parts would spend most of the risk on the many rows that are too
// light to matter, and with few runs the heavy ones would pay dearly: so half goes by cost.
std::vector<estimate> estimate_changes(std::span<const both_sides> rows, double risk, event_traits traits,
                                       workers pool) {
    double weights = 0;
    for (const both_sides& row : rows.subspan(1))
        weights += weight_of(row);
    const auto part_of = [&](size_t at) {
        if (at == 0)
            return part_of_total;
        const double equal = 1 / static_cast<double>(rows.size() - 1);
        return (1 - part_of_total) * (equal + (weights > 0 ? weight_of(rows[at]) / weights : equal)) / 2;
    };
    std::optional<single_runs> singles;
    if (!traits.is_exact && rows.front().baseline.runs == 1 && rows.front().candidate.runs == 1)
        singles.emplace(rows, traits);
    std::vector<estimate> estimates(rows.size());
    parallel_ranges(pool, rows.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t at = begin; at < end; ++at)
            estimates[at] = singles ? singles->of(rows[at], at == 0, risk * part_of(at))
                                    : estimate_change(rows[at], risk * part_of(at));
    });
    return estimates;
}

} // namespace opsift
