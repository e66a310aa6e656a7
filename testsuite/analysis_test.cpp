// --cover-set, --breakdown, --events-from, and the way into the text readers, as users run them.
#include "libpp/report/analysis/breakdown.h"
#include "libpp/report/analysis/cover_set.h"
#include "testsuite/support/in_process.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

void expect_refused(const scratch& folder, const std::string& command, const char* reason) {
    const outcome result = run(folder, command);
    EXPECT_EQ(result.status, 1) << command;
    EXPECT_EQ(result.out, "") << command;
    EXPECT_THAT(result.err, HasSubstr(reason)) << command;
}

// CYCLES: hot 20 + 10 on two CPUs, warm 25, cold 5, a library 15, a module 20, anonymous memory 5.
// MISSES: cold 9, hot 1.
class session_analysis : public ::testing::Test {
protected:
    session_analysis() {
        const test_program demo(
            folder, "demo", "void hot(void) {}\nvoid warm(void) {}\nvoid cold(void) {}\nint main(void) {}\n");
        const auto at = [&](const char* symbol) { return demo.offset_of(symbol); };
        const std::string& app = demo.path();
        const session_builder session(folder);
        session.add({.app = app, .cpu = 0, .entries = {{at("hot"), 20}, {at("warm"), 25}, {at("cold"), 5}}});
        session.add({.app = app, .cpu = 1, .entries = {{at("hot"), 10}}});
        session.add({.app = app, .image = "/absent/libm.so.6", .cpu = 0, .entries = {{1, 15}}});
        session.add({.app = app, .image = "{kern}/ext4", .cpu = 1, .entries = {{1, 20}}});
        session.add({.app = app, .image = "{anon:anon}/7.0x10.0xff", .cpu = 0, .entries = {{1, 5}}});
        session.add({.app = app, .event = "MISSES", .cpu = 0, .entries = {{at("cold"), 9}, {at("hot"), 1}}});
    }

    scratch folder;
};

TEST_F(session_analysis, cover_set_sums_the_classes_of_each_event) {
    EXPECT_EQ(rows_of(folder, "--cover-set=55% event:CYCLES"),
              (shown_rows{{"warm", 25}, {"hot", 20}, {"hot", 10}}));
    EXPECT_EQ(output_of(folder, "opreport --cover-set=55 -m cpu | tail -2"),
              "Cover set (CYCLES): 2 of 6 symbols reach 55% (55 of 100 samples, 55.00%)\n"
              "Cover set (MISSES): 1 of 2 symbols reach 55% (9 of 10 samples, 90.00%)\n");
    EXPECT_EQ(output_of(folder, "opreport --cover-set=55.01 --weight=period event:CYCLES | tail -1"),
              "Cover set (CYCLES): 3 of 6 symbols reach 55.01% (75000 of 100000 period, 75.00%)\n");
    EXPECT_EQ(rows_of(folder, "-m cpu --cover-set=30"),
              (shown_rows{{"hot", 30}, {"hot", 1}, {"cold", 5}, {"cold", 9}}));
}

TEST_F(session_analysis, cover_set_is_found_before_the_threshold_and_after_the_symbol_filters) {
    const std::string report = output_of(folder, "opreport --cover-set=55 -t 28 -m cpu event:CYCLES");
    EXPECT_THAT(report, HasSubstr("2 of 6 symbols reach 55% (55 of 100"));
    EXPECT_THAT(report, Not(HasSubstr("warm")));
    EXPECT_THAT(output_of(folder, "opreport --cover-set=50 -i warm,cold event:CYCLES"),
                HasSubstr("1 of 2 symbols reach 50% (25 of 30"));
}

TEST_F(session_analysis, breakdown_prints_a_block_for_each_event) {
    EXPECT_EQ(output_of(folder, "opreport --breakdown -t 50"), "Breakdown (CYCLES): 100 samples\n"
                                                               "application           60  60.00%\n"
                                                               "libraries             15  15.00%\n"
                                                               "kernel                20  20.00%\n"
                                                               "JIT                    0   0.00%\n"
                                                               "other                  5   5.00%\n"
                                                               "Breakdown (MISSES): 10 samples\n"
                                                               "application           10 100.00%\n"
                                                               "libraries              0   0.00%\n"
                                                               "kernel                 0   0.00%\n"
                                                               "JIT                    0   0.00%\n"
                                                               "other                  0   0.00%\n");
}

TEST_F(session_analysis, counter_list_selects_events) {
    folder.write(
        "list",
        "\xef\xbb\xbf# pmc: CYCLES\r\nkernel: pmc CYCLES\r\n pmc :MISSES,\tcpu/event=1,umask=0/ # CYCLES\r\n"
        "pmc: MISSES TCC_HIT[0]");
    EXPECT_EQ(rows_of(folder, "-l --events-from list"), (shown_rows{{"cold", 9}, {"hot", 1}}));
    EXPECT_EQ(run(folder, "opreport --session-dir=oprofile_data --events-from list").err,
              "list:3: warning: no samples for event cpu/event=1,umask=0/\n"
              "list:4: warning: no samples for event TCC_HIT[0]\n");
    EXPECT_EQ(output_of(folder, "opreport -ln --events-from <(echo pmc: CYCLES MISSES) event:MISSES"),
              run_here(folder, "opreport -ln --events-from list").out);
    expect_refused(folder, "opreport --events-from list event:CYCLES", "list lists none of event:CYCLES");
    expect_refused(folder, "opreport --events-from <(echo pmc: CYC)",
                   ":1: warning: no samples for event CYC\n");
    expect_refused(folder, "opreport --events-from <(printf '#\\rpmc: MISSES\\r')", "CR alone");
    expect_refused(folder, "opreport --events-from <(echo range: 1)", "no events are named");
}

TEST(exact_share, never_rounds) {
    const std::tuple<const char*, u64, u64> cases[] = {
        {"90", 39, 36},
        {"55", 100, 55},
        {".5%", 39, 1},
        {"100.0", 7, 7},
        {"12.5", 8, 1},
        {"12.500000000000000000000001", 8, 2},
        {"50", ~u64{0}, u64{1} << 63},
        {"99.99999999999999999999", ~u64{0}, ~u64{0}},
    };
    for (const auto& [text, total, least] : cases)
        EXPECT_EQ(exact_share::parse(text).value().least_part_of(total), least) << text;
    for (const char* text : {"", ".", "%", "0", "0.0", "-1", "100.1", "101", "1e1", "5,5", "5%%", "1.2.3"})
        EXPECT_FALSE(exact_share::parse(text)) << text;
}

TEST(breakdown, knows_the_marks_of_tiers) {
    const std::pair<const char*, std::vector<const char*>> cases[] = {
        {"optimized", {"JS:*f", "LazyCompile:+f", "Eval:*"}},
        {"baseline", {"Function:^f", "guest-0x4005d0"}},
        {"interpreted", {"Script:~", "InterpretedFunction:~f", "BytecodeHandler:Add", "Interpreter"}},
        {"stubs", {"Builtin:Call", "Stub:Entry", "StubRoutines (1)", "vtable stub", "call_stub"}},
        {"unmarked", {"JS:", "JS:f", "RegExp:*", "Interpreter2", "long Spin.mix(long)"}},
    };
    for (const auto& [tier, names] : cases)
        for (const char* name : names)
            EXPECT_EQ(jit_tier_names[static_cast<size_t>(tier_of(name))], tier) << name;
}

TEST(breakdown, lists_tiers_only_if_some_code_is_marked) {
    const scratch folder;
    EXPECT_THAT(output_of(folder, "printf 'JS:*f_[j] 3\\ng_[j] 1\\n' | opreport --breakdown --input -"),
                HasSubstr("JIT                    4 100.00%\n  optimized            3  75.00%\n"
                          "  unmarked             1  25.00%\nother"));
    EXPECT_THAT(output_of(folder, "echo 'g_[j] 1' | opreport --breakdown --input -"),
                HasSubstr("100.00%\nother"));
}

TEST(analyses, refuse_what_they_cannot_do) {
    const scratch folder;
    folder.write("in", "a;b 1\n");
    const std::pair<const char*, const char*> cases[] = {
        {"--cover-set=0 in", "--cover-set=0"},
        {"--cover-set=50 --format=folded in", "needs a table"},
        {"--cover-set=50 { input:in } { input:in }", "incompatible with --cover-set"},
        {"--breakdown --format=csv in", "text only"},
        {"--breakdown -c in", "incompatible with --callgraph"},
        {"--time=0-1 in", "--time needs"},
    };
    for (const auto& [options, reason] : cases)
        expect_refused(folder, std::string("opreport ") + options, reason);
}

TEST(text_inputs, are_told_by_their_content_even_gzipped_in_a_pipe) {
    const scratch folder;
    const std::pair<const char*, const char*> cases[] = {
        {"main;_Z1fi 2\n", "samples,f(int),2\n"},
        {"a 1 2.000000: e:            401138 f (/a)\n", "e,f,1\n"},
        {"5 0x8 [0x30]: PERF_RECORD_SAMPLE(IP, 0x2): 7/7: 0x40 period: 1 addr: 0\n",
         "samples,(no symbols),1\n"},
        {"=====ocl Stack Trace Output=====\n1\n1\nclFinish\n", "ocl-api,clFinish,1\n"},
    };
    for (const auto& [text, row] : cases) {
        folder.write("in", text);
        EXPECT_EQ(output_of(folder,
                            "gzip <in | opreport -l --format=csv --input - | tail -n +2 | cut -d, -f1,10,14"),
                  row);
    }
    expect_refused(folder, "echo some words | opreport --input -", "folded stacks");
    expect_refused(folder, "printf '#\\na;b -1' | opreport --input -", "standard input:2: not a profile");
    expect_refused(folder, "echo '# cmdline : perf' | opreport --input -", "only comments");
    expect_refused(folder, "printf '#\\ra;b\\r' | opreport --input -", "CR alone");
    expect_refused(folder, "printf '\\xff\\xfea\\0 \\0001\\0' | opreport --input -", "UTF-16");
    expect_refused(folder, "seq -f 'f%g 1' 50000 | gzip >whole; head -c 60000 whole >cut; opreport cut",
                   "cut: the gzip data is cut short");
}

TEST(text_inputs, may_start_with_long_lines_and_many_comments) {
    const scratch folder;
    const std::string name(300'000, 'x');
    folder.write("long", name + " 3\n");
    EXPECT_TRUE(output_of(folder, "opreport --format=folded --input long") == name + " 3\n");
    EXPECT_EQ(
        output_of(
            folder,
            "{ seq -f '# %g' 50000; echo 'a 1.000000: e: 1 f (/a)'; } | opreport --format=folded --input -"),
        "a;f 1\n");
}

TEST(text_inputs, keep_inlined_frames_in_folded_stacks_only) {
    const scratch folder;
    folder.write("in", "a 1.000000: e:\n\t1 mix (inlined)\n\t1 churn (/a)\n\t2 main (/a)\n");
    EXPECT_EQ(output_of(folder, "opreport --format=folded in"), "a;main;churn;mix 1\n");
    EXPECT_EQ(rows_of(folder, "-l in"), (shown_rows{{"churn", 1}}));
}

TEST(text_inputs, count_a_trace_and_its_stack_file_once) {
    const scratch folder;
    folder.write("a.atp", "TraceFileVersion=3.1\n=====ocl Timestamp Output=====\n1\n1\n0 clFinish 10 14\n");
    folder.write("a.st", "=====ocl Stack Trace Output=====\n1\n1\nclFinish\tmain\t3\ta.c\n");
    EXPECT_EQ(output_of(folder, "opreport --format=folded --weight=period ./a.st a.atp"),
              "main;clFinish 4\n");
}

} // namespace
} // namespace opsift::testing
