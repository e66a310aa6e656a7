// What adds up and by which weight, and what the filters leave, in every report and format.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class measures : public demo_session {
protected:
    void add_samples(perf_builder& data, const char* symbol, size_t count, u32 event = 0) const {
        constexpr u64 base = 0x400000;
        data.exec(7, "demo").map({.pid = 7, .start = base, .path = app.path()});
        data.sample({.pid = 7, .ip = base + app.offset_of(symbol), .event = event}, count);
    }

    void record(const std::string& name, const perf_event& counted, const char* symbol, size_t count) const {
        perf_builder data({counted});
        add_samples(data, symbol, count);
        folder.write(name, data.file());
    }
};

TEST_F(measures, inputs_of_different_rates_add_up_by_period) {
    record("coarse", {.period = 9000}, "hot", 10);
    for (const std::string name : {"cpu-clock", "cpu-clock/period=100/"}) {
        record("fine", {.name = name, .period = 100}, "cold", 100);
        EXPECT_EQ(opreport("--format=folded coarse fine"), "demo;cold 10000\ndemo;hot 90000\n");
        EXPECT_EQ(opreport("--cover-set=60 -n coarse fine"),
                  "10       90.0000  hot\n"
                  "Cover set (cpu-clock): 1 of 2 symbols reach 60% (90000 of 100000 period, 90.00%)\n");
        EXPECT_THAT(
            opreport("-l coarse fine"),
            HasSubstr(
                "\nCounted cpu-clock events (several rates, 110 samples); shares go by period\nsamples"));
        EXPECT_THAT(opreport("--breakdown coarse fine"), HasSubstr("(cpu-clock): 100000 period\n"));
        EXPECT_THAT(opreport("--tree coarse fine"), ContainsRegex("90000 +90.00% +90.00% .* hot"));
        EXPECT_THAT(opreport("--format=callgrind coarse fine"), HasSubstr("\nsummary: 100000\n"));
        EXPECT_THAT(opreport("--format=json coarse fine"), HasSubstr(R"("weight":"period","samples":110,)"));
        EXPECT_EQ(opreport("-X coarse fine | grep -c '<eventsetup'"), "1\n");
        EXPECT_EQ(opreport("--format=pprof coarse fine | opreport --input - --format=folded"),
                  "demo;cold 10000\ndemo;hot 90000\n");
        EXPECT_EQ(opreport("--separate=input --format=csv coarse fine | cut -d, -f1,2,7,14"),
                  "event,count,input,samples\ncpu-clock,9000,coarse,10\ncpu-clock,100,fine,100\n");
        EXPECT_THAT(opreport("-ln { coarse } { coarse fine }"), ContainsRegex("90.0000 +-10.0000 +hot"));
    }
}

TEST_F(measures, one_run_at_two_rates_is_not_counted_twice) {
    perf_builder data({{.name = "cpu-clock/period=1000/"}, {.name = "cpu-clock/period=500/", .period = 500}});
    add_samples(data, "hot", 10);
    add_samples(data, "hot", 20, 1);
    folder.write("twins", data.file());
    EXPECT_EQ(opreport("-ln twins ./twins"), "20       100.000  40       100.000  hot\n");
    expect_refusal("--format=folded twins", "this profile has 2");
    EXPECT_EQ(opreport("--format=folded twins event:cpu-clock/period=500/"), "demo;hot 20\n");

    add_usual_samples({.count = 100});
    add_usual_samples({.count = 5000});
    EXPECT_THAT(opreport("--breakdown --session-dir oprofile_data"),
                ContainsRegex("CYCLES:100:0.: 100 samples.*CYCLES:5000:0.: 100 samples"));
}

TEST_F(measures, an_event_is_chosen_by_the_name_that_the_sum_gives_it) {
    record("coarse", {.period = 9000}, "hot", 10);
    record("fine", {.name = "cpu-clock/period=100/", .period = 100}, "cold", 100);
    EXPECT_EQ(opreport("--format=folded coarse fine event:cpu-clock"), "demo;cold 10000\ndemo;hot 90000\n");
    folder.write("twins", "a 1/1 1.0: 9 cycles: 1 f (/a)\na 1/1 1.1: 5 cycles/period=5/: 2 g (/a)\n");
    EXPECT_EQ(opreport("--format=folded twins event:cycles"), "a;f 1\n");
}

TEST_F(measures, counts_at_different_stated_rates_are_neither_added_nor_compared) {
    for (const std::string rate : {"99", "999"})
        folder.write("at" + rate,
                     "# ========\n# event : name = cycles, , size = 128, { sample_period, sample_freq } = " +
                         rate + ", freq = 1\n# ========\na 1/1 1.0: cycles: 1 f (/a)\n");
    expect_refusal("-l at99 at999", "at99 has cycles at 99 Hz and at999 has it at 999 Hz");
    expect_refusal("--baseline at99 at999", "99 Hz in one and 999 Hz in another");
    EXPECT_EQ(opreport("--format=folded at99 ./at99"), "a;f 2\n");
}

TEST_F(measures, a_filter_may_empty_one_side_of_a_diff) {
    folder.write("old", "main;f 6\n");
    folder.write("new", "main;f 1\nmain;g 3\n");
    EXPECT_EQ(opreport("-ln --focus=g { old } { new }"), "3        100.000  +++       g\n");
    EXPECT_EQ(opreport("-l --focus=g --format=csv { new } { old } | tail -1 | cut -d, -f10,14,17"),
              "g,0,3\n");
    EXPECT_THAT(run(folder, "opreport -l --focus=g { new } { old }").err, HasSubstr("of the second profile"));
    expect_refusal("-l --focus=none { old } { new }", "no sample is left");
    EXPECT_THAT(
        opreport("-l --focus=f { old } { new }"),
        ContainsRegex("\nSelected by --focus=f: 100.00%.*\nSecond profile: Selected by --focus=f: 25.00%"));
}

TEST_F(measures, the_header_names_the_filters_and_what_they_leave) {
    folder.write("p", "main;work;hash 6\nmain;work 3\nmain;read 1\n");
    EXPECT_THAT(opreport("-l p"), Not(HasSubstr("Selected")));
    for (const std::string report : {"-l", "--tree", "-c", "--baseline p"})
        EXPECT_THAT(
            opreport(report + " --focus=work -e hash p event:samples"),
            HasSubstr("Selected by event:samples --focus=work --exclude-symbols=hash: 30.00% of the samples"))
            << report;
    for (const std::string report : {"--inclusive", "--format=html"})
        EXPECT_THAT(opreport(report + " --focus=work -e hash p"),
                    HasSubstr("Selected by --focus=work --exclude-symbols=hash: 90.00% of the samples"))
            << report;
    add_usual_samples();
    EXPECT_THAT(opreport("-l -e hot --session-dir oprofile_data"), Not(HasSubstr("Selected")));
}

TEST_F(measures, an_idle_option_does_not_change_what_a_filter_means) {
    folder.write("p", "main;work;hash 6\nmain;work 3\nmain;read 1\n");
    for (const std::string format : {"--format=folded", "--format=callgrind", "--tree"}) {
        const std::string plain = opreport(format + " -n -e hash p");
        EXPECT_THAT(plain, Not(HasSubstr("hash")));
        EXPECT_EQ(opreport(format + " -n -e hash --inclusive p"), plain);
    }
}

TEST_F(measures, patterns_mean_the_same_alone_and_together) {
    folder.write("p", "main;aa 1\nmain;f(b) 2\nmain;foo 4\nmain;xfoo 8\nmain;c 16\n");
    const std::pair<const char*, const char*> sums[] = {{"--focus='^f.*o$' --focus='^c'", "20\n"},
                                                        {"--focus='^fo+|^c'", "20\n"},
                                                        {"--focus='b+)|^c'", "18\n"},
                                                        {R"(--focus='(z)*c' --focus='^(a+)\1$')", "17\n"}};
    for (const auto& [patterns, sum] : sums)
        EXPECT_EQ(opreport(fmt::format("p {} --format=csv | tail -1 | cut -d, -f14", patterns)), sum)
            << patterns;
    expect_refusal("p --focus='*('", "--focus=*(: ");
}

TEST_F(measures, a_specification_before_empty_braces_is_compared_with_itself) {
    add_usual_samples();
    EXPECT_THAT(opreport("-l event:CYCLES { } { }"), HasSubstr("diff %"));
    EXPECT_THAT(opreport("-l { } { }"), Not(HasSubstr("diff %")));
    expect_refusal("-l --format=csv --label baseline_samples=x event:CYCLES { } { }", "name of a column");
}

TEST_F(measures, callgrind_refuses_to_pad_without_end) {
    std::string text;
    for (int tid = 1; tid <= 17'000; ++tid)
        text += fmt::format("p 1/{0} 1.0: 1 cpu-clock: 1 f{0} (/a)\n", tid);
    folder.write("threads", text);
    expect_refusal("--format=callgrind --separate=tid threads", "the limit is 134217728");
}

} // namespace
} // namespace opsift::testing
