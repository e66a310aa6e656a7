// What lines cost with what they call: --function, --tree -g, --by=line and opannotate --inclusive.
#include "testsuite/support/image_fixture.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/session_builder.h"

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::Not;
using ::testing::StartsWith;

class call_lines : public image_fixture {
protected:
    call_lines() {
        // A label after a call is its return address.
        folder.write("mark.h", "#define MARK(name) __asm__ volatile(\"mark_\" #name \": nop\")\n"
                               "#define INLINE __attribute__((always_inline)) static inline\n");
        const test_program code(folder, "l",
                                "#include \"mark.h\"\n"
                                "__attribute__((noinline)) void work(int) { MARK(work); }\n"
                                "INLINE void wrap() { work(2); MARK(wrap); }\n"
                                "extern \"C\" void top() {\n"
                                "\twork(1); MARK(direct);\n"
                                "\twrap();\n"
                                "\tMARK(top); }\n",
                                "-O0 -fPIC -fvisibility=hidden -shared -nostdlib -x c++");
        constexpr u64 start = 0x400000;
        const auto at = [&](const std::string& mark) { return start + code.offset_of("mark_" + mark); };
        perf_builder data;
        data.exec(1, "l").map({.start = start, .path = code.path()});
        data.sample({.ip = at("work"), .callers = {at("wrap")}}, 6);
        data.sample({.ip = at("work"), .callers = {at("direct")}}, 3);
        data.sample({.ip = at("top")});
        sh("objcopy -w -N 'mark_*' l");
        folder.write("p.data", data.file());
    }

    // With single blanks.
    std::string text(const std::string& command) const {
        return sh(command + " >out && tr -s ' ' <out | sed 's/^ //'");
    }
};

TEST_F(call_lines, a_function_has_its_callers_with_the_lines_of_real_and_inlined_calls) {
    EXPECT_EQ(text("opreport -n --function='^work$' p.data"),
              "work(int)\n"
              "inclusive 90.00% (9), self 90.00% (9), in l, at l.c:2\n\n"
              "samples total called by\n"
              "6 60.00% top l.c:6 wrap();\n"
              "inlined there l.c:3 INLINE void wrap() { work(2); MARK(wrap); }\n"
              "3 30.00% top l.c:5 work(1); MARK(direct);\n\n"
              "samples total self line\n"
              "9 90.00% 90.00% l.c:2 __attribute__((noinline)) void work(int) { MARK(work); }");
}

TEST_F(call_lines, the_heaviest_function_comes_first_with_its_callees_and_lines) {
    EXPECT_THAT(text("opreport -n --no-source --function=work --function=top p.data"),
                StartsWith("top\n"
                           "inclusive 100.00% (10), self 10.00% (1), in l, at l.c:4\n\n"
                           "samples total calls\n9 90.00% work(int)\n\n"
                           "samples total self line\n"
                           "6 60.00% 0.00% l.c:3\n6 60.00% 0.00% l.c:6\n"
                           "3 30.00% 0.00% l.c:5\n1 10.00% 10.00% l.c:7\n\n\nwork(int)\n"));
    EXPECT_THAT(text("opreport -n --inline --function=^wrap p.data"),
                HasSubstr("6 60.00% top l.c:6 wrap();\n"));
}

TEST_F(call_lines, csv_and_json_have_a_row_for_each_entry) {
    EXPECT_EQ(text("opreport --function=work --format=csv p.data | cut -d, -f10,13,14,17,19,20"),
              "symbol,line,samples,inclusive_samples,function,relation\n"
              "work(int),2,9,9,work(int),function\ntop,6,6,6,work(int),caller\n"
              "top,5,3,3,work(int),caller\nwork(int),2,9,9,work(int),line");
    EXPECT_THAT(text("opreport --function=work --format=json p.data"),
                ::testing::ContainsRegex(R"("relation":"caller","via":"[^"]*/l.c:3","text":"wrap\(\);"\},)"));
}

TEST_F(call_lines, a_call_counts_once_a_sample_and_long_lists_are_cut) {
    std::string stacks = "main;f;f;f 100\n";
    for (int at = 1; at <= 9; ++at)
        stacks += fmt::format("caller{0};f {0}\n", at);
    folder.write("p.folded", stacks);
    EXPECT_THAT(text("opreport -n --function='^f$' p.folded"),
                HasSubstr("called by\n100 68.97% f\n100 68.97% main\n9 6.21% caller9\n8 5.52% caller8\n"
                          "and 7 more"));
    EXPECT_THAT(text("opreport -n --function='^f$' -t 1 p.folded"), HasSubstr("2 1.38% caller2\n\n"));
}

TEST_F(call_lines, of_two_that_cost_the_same_the_shorter_name_comes_first) {
    folder.write("p.folded", "call_main;main 3\n");
    EXPECT_THAT(text("opreport -n --function=main p.folded"), StartsWith("main\n"));
}

TEST_F(call_lines, a_session_has_calls_and_no_inclusive_cost) {
    const test_program demo(folder, "demo", "void hot(void) {}\nint main(void) { hot(); }\n");
    const session_builder session(folder);
    session.add({.app = demo.path(), .entries = {{demo.offset_of("hot"), 30}, {demo.offset_of("main"), 10}}});
    session.add({.app = demo.path(),
                 .callee = demo.path(),
                 .entries = {{arc_key(demo.offset_of("main") + 1, demo.offset_of("hot")), 20},
                             {arc_key(demo.offset_of("hot") + 1, demo.offset_of("hot")), 5}}});
    EXPECT_THAT(text("opreport -n --function='^hot$'"),
                StartsWith("hot\nself 75.00% (30), in demo, at demo.c:1\n\nsamples total called by\n"
                           "20 50.00% main demo.c:2 int main(void) { hot(); }\n5 - hot demo.c:1"));
    EXPECT_THAT(run(folder, "opannotate -s --inclusive").err, HasSubstr("needs call stacks"));
}

TEST_F(call_lines, refusals_say_what_would_do) {
    for (const auto& [options, reason] : {std::pair{"--function=wrok", "  work\n"},
                                          {"--function=wrap", "add --inline"},
                                          {"--function='('", "--function"},
                                          {"--function=top --format=folded", "use text, csv or json"},
                                          {"--function=top --by=line", "incompatible with --function"}}) {
        const outcome refused = run(folder, fmt::format("opreport {} p.data", options));
        EXPECT_EQ(refused.status, 1);
        EXPECT_THAT(refused.err, HasSubstr(reason));
    }
}

TEST_F(call_lines, a_tree_has_a_frame_for_each_call) {
    EXPECT_THAT(text("opreport -n --tree -g p.data"),
                EndsWith("top\n6 60.00% 60.00% ├ work(int) at l.c:6 via l.c:3\n"
                         "3 30.00% 30.00% └ work(int) at l.c:5"));
    const std::string callers = text("opreport -n --tree=callers -g p.data");
    EXPECT_THAT(callers, StartsWith("9 90.00% work(int)\n6 60.00% ├ top at l.c:6 via l.c:3\n"));
    EXPECT_THAT(callers, HasSubstr("3 30.00% └ top at l.c:5\n"));
    EXPECT_THAT(text("opreport -n --tree -g --inline p.data"),
                HasSubstr("wrap at l.c:6\n6 60.00% 60.00% │ └ work(int) at l.c:3\n"));
}

TEST_F(call_lines, rows_of_lines_end_in_their_text) {
    EXPECT_THAT(text("opreport -n --by=line --inclusive p.data"), HasSubstr("0 0 6 60.0000 l.c:6 wrap();\n"));
    EXPECT_THAT(text("opreport -n --by=line --inclusive --no-source p.data"), HasSubstr(" l.c:6\n"));
}

TEST_F(call_lines, a_listing_has_inclusive_columns) {
    const std::string listing = text("opannotate -s --inclusive --context=0 p.data");
    EXPECT_THAT(listing, HasSubstr("0 0 6 60.0000 3 :INLINE"));
    EXPECT_THAT(listing, HasSubstr("0 0 3 30.0000 5 :\twork(1); MARK(direct);\n0 0 6 60.0000 6 :\twrap();\n"
                                   "1 10.0000 1 10.0000 7 :"));
    EXPECT_THAT(text("opannotate -s --inclusive p.data"), HasSubstr("\n0 0 6 60.0000 :\twrap();\n"));
}

TEST_F(call_lines, files_without_text_come_last_in_a_line_each) {
    std::string script;
    for (const char* line : {"/absent/a.c:7", "/absent/a.c:9", "/absent/a.c:9", "l.c:5"})
        script += fmt::format("p 1/1 1.0: 1 cpu-clock:\n\t{:x} f (/p)\n  {}\n\n", script.size() + 1, line);
    folder.write("t.txt", script);
    const std::string listing = text("opannotate -s --context=0 t.txt");
    EXPECT_THAT(listing, HasSubstr("1 25.0000 5 :\twork(1);"));
    EXPECT_THAT(listing, EndsWith("\n3 75.0000 :/absent/a.c:9"));
    EXPECT_THAT(text("opannotate -s --context t.txt"), AllOf(HasSubstr("\n2 :"), Not(HasSubstr("\n1 :"))));
    EXPECT_THAT(text("opannotate -s --context 1 t.txt"), AllOf(HasSubstr("\n4 :"), Not(HasSubstr("\n3 :"))));
}

TEST_F(call_lines, brief_assembly_spells_names_as_asked) {
    if (!has_tools("objdump"))
        GTEST_SKIP() << "needs objdump";
    const std::string listing = text("opannotate -a --context=99 p.data");
    EXPECT_THAT(listing, HasSubstr("<work(int)>:"));
    EXPECT_THAT(listing, Not(HasSubstr("_Z4worki")));
    EXPECT_THAT(text("opannotate -a --context=99 -D compact p.data"), HasSubstr("<work>:"));
    EXPECT_THAT(text("opannotate -a --context=99 -D none p.data"), HasSubstr("<_Z4worki>:"));
}

} // namespace
} // namespace opsift::testing
