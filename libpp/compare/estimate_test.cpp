// Intervals against worked examples, and their calibration by seeded simulation.
#include "libpp/compare/estimate.h"
#include "libpp/compare/stable_names.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace opsift {
namespace {

side_summary side_of(const std::vector<u64>& samples, u64 period = 1) {
    std::vector<cost> runs(samples.size());
    std::ranges::transform(samples, runs.begin(), [&](u64 count) { return cost{count, count * period}; });
    return summarize_runs(runs, static_cast<double>(period));
}

TEST(estimate, margins_are_those_of_the_textbook) {
    struct example {
        const char* rule;
        side_summary baseline;
        side_summary candidate;
        double change;
        double margin;
    };
    const example examples[] = {
        {"Welch: t(4) = 2.7764", side_of({900, 1000, 1100}), side_of({1400, 1500, 1600}), 500,
         2.7764 * std::sqrt(2e4 / 3)},
        {"Welch, one side lacks the row: t(2) = 4.3027", side_of({0, 0, 0}), side_of({900, 1000, 1100}), 1000,
         4.3027 * std::sqrt(1e4 / 3)},
        {"Poisson, single runs", side_of({1000}), side_of({1500}), 500, 1.96 * 50},
        {"Poisson, runs that agree", side_of({1000, 1000}), side_of({1500, 1500}), 500,
         1.96 * 50 / std::sqrt(2)},
        {"Poisson, two rates", side_of({100}, 10), side_of({1000}), 0, 1.96 * std::sqrt(11000)},
        {"Poisson, a row that the lower rate may have missed", side_of({0}, 100), side_of({50}), 50,
         1.96 * std::sqrt(5000)},
        {"Student, one run against three: t(2)", side_of({1000}), side_of({1400, 1500, 1600}), 500,
         4.3027 * std::sqrt(1e4 * 4 / 3)},
    };
    for (const example& next : examples) {
        const estimate found = estimate_change({next.baseline, next.candidate}, 0.05);
        EXPECT_EQ(found.change, next.change) << next.rule;
        EXPECT_NEAR(found.low, next.change - next.margin, 0.01) << next.rule;
        EXPECT_NEAR(found.high, next.change + next.margin, 0.01) << next.rule;
        EXPECT_EQ(found.found == verdict::same, next.margin > next.change) << next.rule;
    }
}

// The first symbol has 20% of 50,000 samples, and the others share the rest by Zipf's law. In each run,
// every symbol's cost varies by `own_noise`, and all of them together by `shared_noise`.
struct scenario {
    size_t symbols = 200;
    double own_noise = 0;
    double shared_noise = 0;
    size_t baseline_runs = 5;
    size_t candidate_runs = 5;
    u64 candidate_period = 1;
    double slowdown = 0; // of the first symbol
};

class simulation {
public:
    explicit simulation(const scenario& setting) : setting_(setting), means_{10'000} {
        double harmonic = 0;
        for (size_t rank = 2; rank <= setting.symbols; ++rank)
            harmonic += 1 / static_cast<double>(rank);
        for (size_t rank = 2; rank <= setting.symbols; ++rank)
            means_.push_back(40'000 / harmonic / static_cast<double>(rank));
    }

    // The total, and then the symbols.
    std::vector<estimate> compare() {
        const auto baseline = record(setting_.baseline_runs, 1, 0);
        const auto candidate = record(setting_.candidate_runs, setting_.candidate_period, setting_.slowdown);
        std::vector<both_sides> rows(baseline.size());
        for (size_t at = 0; at < rows.size(); ++at)
            rows[at] = {side_of(baseline[at]), side_of(candidate[at], setting_.candidate_period)};
        return estimate_changes(rows, comparison_risk, {}, {});
    }

private:
    // Samples, by row and run.
    std::vector<std::vector<u64>> record(size_t runs, u64 period, double slowdown) {
        std::vector<std::vector<u64>> rows(1 + means_.size(), std::vector<u64>(runs));
        for (size_t run = 0; run < runs; ++run) {
            const double speed = (1 + setting_.shared_noise * normal_(random_)) / static_cast<double>(period);
            for (size_t at = 0; at < means_.size(); ++at) {
                const double factor =
                    (at == 0 ? 1 + slowdown : 1) * (1 + setting_.own_noise * normal_(random_));
                rows[1 + at][run] = std::poisson_distribution<u64>(means_[at] * speed * factor)(random_);
                rows[0][run] += rows[1 + at][run];
            }
        }
        return rows;
    }

    scenario setting_;
    std::vector<double> means_;
    std::mt19937_64 random_{1};
    std::normal_distribution<double> normal_;
};

constexpr int trials = 1000;

TEST(calibration, a_program_against_itself_seldom_raises_any_alarm) {
    const std::pair<const char*, scenario> scenarios[] = {
        {"own_noise", {.own_noise = 0.05}},
        {"shared_noise", {.shared_noise = 0.05}},
        {"one_run_against_five", {.symbols = 20, .own_noise = 0.05, .baseline_runs = 1}},
        {"two_runs_against_eight",
         {.symbols = 20, .own_noise = 0.05, .baseline_runs = 2, .candidate_runs = 8}},
        {"single_runs_at_two_rates",
         {.symbols = 50, .baseline_runs = 1, .candidate_runs = 1, .candidate_period = 100}},
    };
    for (const auto& [name, setting] : scenarios) {
        simulation program(setting);
        int alarms = 0;
        for (int trial = 0; trial < trials; ++trial)
            alarms += std::ranges::any_of(program.compare(),
                                          [](const estimate& row) { return row.found != verdict::same; })
                          ? 1
                          : 0;
        RecordProperty(name, alarms);
        EXPECT_LE(alarms, trials / 20) << name;
    }
}

TEST(calibration, a_slowdown_of_15_percent_is_nearly_always_found) {
    simulation program({.own_noise = 0.02, .slowdown = 0.15});
    int found = 0;
    int covered = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const estimate slowed = program.compare()[1];
        found += slowed.found == verdict::slower ? 1 : 0;
        covered += slowed.low <= 1500 && 1500 <= slowed.high ? 1 : 0;
    }
    RecordProperty("found", found);
    EXPECT_GE(found, trials * 9 / 10);
    EXPECT_GE(covered, trials * 95 / 100);
}

// The first row is the total, of this row and of the rest.
estimate single_runs(u64 before, u64 after, u64 rest_before, u64 rest_after, event_traits traits = {},
                     size_t row = 1) {
    const both_sides rows[] = {{side_of({before + rest_before}), side_of({after + rest_after})},
                               {side_of({before}), side_of({after})},
                               {side_of({rest_before}), side_of({rest_after})}};
    return estimate_changes(rows, comparison_risk, traits, {})[row];
}

TEST(estimate, single_runs_allow_for_the_speed_of_the_machine) {
    // All grows alike, as beside a busy neighbour.
    for (const size_t row : {0, 1, 2}) {
        EXPECT_EQ(single_runs(20'000, 32'000, 80'000, 128'000, {}, row).found, verdict::same);
        EXPECT_EQ(single_runs(32'000, 20'000, 128'000, 80'000, {}, row).found, verdict::same);
        EXPECT_EQ(single_runs(20'000, 50'000, 80'000, 200'000, {}, row).found, verdict::slower);
        EXPECT_EQ(single_runs(20'000, 32'000, 80'000, 128'000, {.follows_speed = false}, row).found,
                  verdict::slower);
    }
    // The rest shows that the machine was as fast.
    EXPECT_EQ(single_runs(20'000, 32'000, 80'000, 80'000).found, verdict::slower);
    EXPECT_EQ(single_runs(100, 250, 400, 400).found, verdict::slower);
    EXPECT_EQ(single_runs(250, 100, 400, 400).found, verdict::faster);
    EXPECT_EQ(single_runs(20'000, 22'000, 80'000, 80'000).found, verdict::same);
    // A small rest does not.
    EXPECT_EQ(single_runs(70'000, 112'000, 30'000, 30'000).found, verdict::same);
    // A gain elsewhere makes nothing slower.
    EXPECT_EQ(single_runs(20'000, 20'000, 80'000, 20'000).found, verdict::same);
}

TEST(estimate, weights_do_not_pass_for_many_samples) {
    for (const u64 period : {1, 10, 250'000}) {
        const auto verdict_for = [&](u64 before, u64 after) {
            return single_runs(before * period, after * period, 401 * period, 401 * period,
                               {.counts_samples = false})
                .found;
        };
        EXPECT_EQ(verdict_for(2, 7), verdict::same) << period;
        EXPECT_EQ(verdict_for(100, 250), verdict::slower) << period;
    }
}

TEST(stable_names, lose_only_what_changes_between_builds) {
    const std::pair<const char*, const char*> symbols[] = {
        {"f.isra.0", "f"},
        {"f.constprop.0.isra.12.cold", "f"},
        {"f.part.3", "f"},
        {"Shop$$Lambda$14/0x0000000800c01000.apply", "Shop$$Lambda.apply"},
        {"Shop$$Lambda$14/1831932724.apply", "Shop$$Lambda.apply"},
        {"a/Shop$$Lambda.0x00007f3c2c001a00.apply", "a/Shop$$Lambda.apply"},
        {"long Shop.lambda$price$12(int)", "long Shop.lambda$price(int)"},
        {"jdk.proxy1.$Proxy12.run", "jdk.proxy1.$Proxy.run"},
        {"Shop$1.run", "Shop$1.run"},
        {"JS:*fib /app/app.js:2:13", "JS:*fib /app/app.js"},
        {"JS:~ node:internal/main:7:1", "JS:~ node:internal/main"},
        {"fib (app.py:12)", "fib (app.py)"},
        {"fib - app.rb:12", "fib - app.rb"},
        {"JS:*fib [eval]:2:13", "JS:*fib [eval]"},
        {"JS:*fib :2:13", "JS:*fib "},
        {"<module> (<string>:12)", "<module> (<string>)"},
        {"app.py:fib:12", "app.py:fib"},
        {"fib@app.lua:12", "fib@app.lua"},
        {"Shop.price(Shop.java:12)", "Shop.price(Shop.java)"},
        {"vadd.cpp:40", "vadd.cpp:40"},
        {"guest:12", "guest:12"},
        {"_Z1fv.llvm.8F3A12", "_Z1fv"},
        {"f(int) [clone .isra.0] [clone .cold]", "f(int)"},
        {"f(int) (.llvm.123)", "f(int)"},
        {"core::fmt::write::h0123456789abcdef", "core::fmt::write"},
        {"<std[a1b2c3d4e5f60718]::fs::File>::open", "<std::fs::File>::open"},
        {"main.part", "main.part"},
        {"main.work.func1", "main.work.func1"},
        {"ns::hash", "ns::hash"},
        {"array[16]::at", "array[16]::at"},
        {"(no symbols)", "(no symbols)"},
        {".cold", ".cold"},
    };
    for (const auto& [name, stable] : symbols)
        EXPECT_EQ(stable_symbol_name(name), stable);
}

} // namespace
} // namespace opsift
