// --ratio.
#include "libpp/report/ratio.h"
#include "libutil++/formatting.h"
#include "testsuite/support/in_process.h"

#include <gmock/gmock.h>

#include <random>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

// As perf script prints them, called from main.
std::string samples(int count, int period, std::string_view event, std::string_view symbol, int tid = 1) {
    std::string text;
    while (count-- > 0)
        text +=
            fmt::format("p 1/{} 1.0: {} {}:\n\t10 {} (/p)\n\t20 main (/p)\n\n", tid, period, event, symbol);
    return text;
}

class ratios : public ::testing::Test {
protected:
    ratios() {
        folder.write("s.txt",
                     samples(400, 1000, "cycles:u", "f") + samples(400, 2000, "instructions:u", "f") +
                         samples(100, 1000, "cycles:u", "g", 2) + samples(9, 2000, "instructions:u", "g", 2));
        folder.write("hybrid.txt", samples(100, 10, "cpu_core/cycles/", "f") +
                                       samples(100, 30, "cpu_core/instructions/", "f") +
                                       samples(100, 20, "cpu_atom/cycles:ppp/", "f") +
                                       samples(100, 10, "cpu_atom/instructions/", "f") +
                                       samples(100, 1, "page-faults", "f"));
    }

    // With single blanks.
    std::string out(const std::string& options) const {
        std::string squeezed;
        for (const char letter : run_here(folder, "opreport " + options).out)
            if (letter != ' ' || !squeezed.ends_with(' '))
                squeezed += letter;
        return squeezed;
    }

    std::string ipc(const std::string& options) const {
        return out("--ratio=instructions/cycles " + options);
    }

    void expect_refusal(const std::string& options, const std::string& words) const {
        EXPECT_THAT([&] { out(options); }, ThrowsMessage<std::exception>(HasSubstr(words))) << options;
    }

    scratch folder;
};

TEST(ratio_interval, holds_the_true_ratio_nineteen_times_in_twenty) {
    std::mt19937 random(3);
    for (const auto& [upper, lower] : {std::pair(25.0, 25.0), {30.0, 900.0}, {2000.0, 500.0}}) {
        int given = 0;
        int held = 0;
        for (int trial = 0; trial < 4000; ++trial) {
            const u64 above = std::poisson_distribution<u64>(upper)(random);
            const u64 below = std::poisson_distribution<u64>(lower)(random);
            if (const auto found = estimate_ratio({above, 7 * above}, {below, below})) {
                ++given;
                held += found->low <= 7 * upper / lower && 7 * upper / lower <= found->high ? 1 : 0;
            }
        }
        EXPECT_NEAR(1.0 * held / given, 0.95, 0.015) << upper;
    }
}

TEST_F(ratios, every_table_has_the_column_and_too_few_samples_leave_it_blank) {
    const std::string first = "400 80.0000 400 97.7995 2.00 (1.74-2.30) ";
    EXPECT_EQ(ipc("-n -l s.txt"), first + "p f\n100 20.0000 9 2.2005 p g\n");
    EXPECT_EQ(ipc("-n --by=tid s.txt"), first + "1 p\n100 20.0000 9 2.2005 2 p\n");
    EXPECT_THAT(ipc("-n s.txt"), ::testing::StartsWith(" 500 100.000 409 100.000 1.64 (1.44-1.86) p\n"));
    EXPECT_THAT(ipc("--inclusive s.txt"), HasSubstr(" 1.64 (1.44-1.86) p main\n"));
    EXPECT_THAT(ipc("-d s.txt"), AllOf(HasSubstr(" 2.00 (1.74-2.30)\n"), HasSubstr(" 9 100.000\n")));
}

TEST_F(ratios, csv_and_json_have_three_columns_for_each) {
    const std::string table =
        ipc("-l --ratio=cycles:u/instructions --ratio=instructions/cycles --format=csv s.txt");
    EXPECT_THAT(table,
                HasSubstr("build_id,instructions/cycles,instructions/cycles_low,instructions/cycles_high,"
                          "cycles:u/instructions,cycles:u/instructions_low,cycles:u/instructions_high\n"));
    EXPECT_THAT(table, ContainsRegex(",400,800000,,2,1.741[0-9]*,2.297[0-9]*,0.5,0.435[0-9]*,0.574[0-9]*\n"));
    EXPECT_THAT(table, HasSubstr(",9,18000,,,,,,,\n"));
    EXPECT_THAT(ipc("-l --format=json s.txt"),
                AllOf(HasSubstr(R"("instructions/cycles":2.0,"instructions/cycles_low":1.741)"),
                      HasSubstr(R"("instructions/cycles_high":null)")));
}

TEST_F(ratios, separated_threads_pair_with_themselves) {
    EXPECT_THAT(ipc("--separate=tid --format=csv s.txt"),
                AllOf(HasSubstr(",400,400000,,2,"), HasSubstr(",100,100000,,,,\n")));
}

TEST_F(ratios, weights_without_samples_have_no_interval) {
    report built;
    for (const u8 decimals : {0, 1}) {
        const measure_id id =
            built.measures.add({.counted = {.counts_samples = false, .decimals = decimals}});
        built.classes.add({.measure = id});
    }
    built.totals.add({6, 6});
    built.totals.add({15, 15});
    const auto found = estimate_total_ratio(built, {"", class_id{0}, class_id{1}});
    ASSERT_TRUE(found);
    EXPECT_DOUBLE_EQ(found->value, 4);
    EXPECT_FALSE(found->low || found->high);
}

TEST_F(ratios, each_kind_of_core_has_its_own) {
    EXPECT_THAT(ipc("-l hybrid.txt"),
                AllOf(HasSubstr("cpu_atom instructions/cycles cpu_core instructions/cycles"),
                      HasSubstr("0.500 (0.379-0.660) 3.00 (2.27-3.96) p f")));
    EXPECT_THAT(ipc("-l --format=csv hybrid.txt"),
                AllOf(HasSubstr(",100,3000,,3,"), HasSubstr(",100,2000,,0.5,"), HasSubstr(",100,100,,,,\n")));
    EXPECT_THAT(out("-l --ratio=cpu_core/instructions//cpu_core/cycles/ hybrid.txt"),
                AllOf(HasSubstr("3.00 ("), Not(HasSubstr("0.500 ("))));
    expect_refusal("--ratio=cpu_core/instructions//cpu_atom/cycles:ppp/ hybrid.txt", "one kind of core");
    expect_refusal("--ratio=page-faults/cycles hybrid.txt", "one kind of core");
}

TEST_F(ratios, errors_say_what_would_do) {
    expect_refusal("--ratio=instr/cycles s.txt",
                   "event instr\nThe events with samples are: cycles:u, instructions:u.");
    expect_refusal("--ratio=cycles s.txt", "write it as A/B");
    expect_refusal("--ratio=cycles/cycles:u s.txt", "two different events");
    folder.write("k.txt", samples(1, 1, "cycles:k", "f"));
    expect_refusal("--ratio=instructions/cycles s.txt k.txt", "several events fit cycles");
    folder.write("bare.txt", "p 1/1 1.0: a: 10 f (/p)\np 1/1 1.0: b: 10 f (/p)\n");
    expect_refusal("--ratio=a/b bare.txt", "-F +period");
    for (const std::string other : {"--tree", "--format=folded", "-X -l", "--breakdown", "--baseline=s.txt"})
        expect_refusal("--ratio=instructions/cycles s.txt " + other, "--ratio");
}

} // namespace
} // namespace opsift::testing
