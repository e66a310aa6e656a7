// The statistics of a comparison: from a row's cost in each run to an interval for its change, and a verdict.
// doc/comparing.md gives the method in plain words.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/parallel.h"

#include <span>
#include <string_view>
#include <vector>

namespace opsift {

// The chance that any interval of a whole comparison misses the true change.
inline constexpr double comparison_risk = 0.05;

// One row in the runs of one side. Figures are in units of period.
struct side_summary {
    double runs = 0;
    double mean = 0;
    double variance = 0;          // between runs; 0 if there is one
    double sampling_variance = 0; // what one run would have if its samples were Poisson
    double sample_period = 1;     // what one sample stands for
    double measured = 0;          // the part of the mean that was not sampled
};

// `usual_period` is that of a sample of this event on this side, for a row that has none.
side_summary summarize_runs(std::span<const cost> runs, double usual_period);

// For an event of time, in which each sample stands for `sample_period` and the rest is measured.
side_summary summarize_measured_runs(std::span<const cost> runs, double sample_period);

// For counts in which nothing was sampled. Runs may still differ, as when threads take turns.
side_summary summarize_exact_runs(std::span<const cost> runs);

struct both_sides {
    side_summary baseline;
    side_summary candidate;
};

enum class verdict : u8 { slower, appeared, faster, gone, same };

std::string_view name_of(verdict found);

// Means a run, rounded to thousandths. The verdict is `same` exactly when low <= 0 <= high.
struct estimate {
    double baseline = 0;
    double candidate = 0;
    double change = 0;
    double low = 0;
    double high = 0;
    verdict found = verdict::same;
};

// One interval, which misses the true change with a chance of at most `risk`, by the noise that the runs
// show.
estimate estimate_change(const both_sides& row, double risk);

// What the allowance for single runs depends on.
struct event_traits {
    bool follows_speed = true; // of the machine, as time does
    bool counts_samples = true;
    bool is_exact = false; // so that a single run has no noise
};

// The intervals of one event, which all hold together but for a chance of `risk`. The first row is the total.
// With one run a side they allow for the noise between runs, which cannot be seen.
std::vector<estimate> estimate_changes(std::span<const both_sides> rows, double risk, event_traits traits,
                                       workers pool);

} // namespace opsift
