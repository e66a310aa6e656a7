#include "libpp/read/callgrind/callgrind_reader.h"

#include "libutil++/formatting.h"
#include "testsuite/support/in_process.h"
#include "testsuite/support/read_bytes.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// `fib` has a line of an inlined header, and calls itself to a depth of three.
std::string recording(u64 in_copy = 100) {
    return fmt::format(R"(# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 7
cmd:  ./app 3
part: 1
thread: 2

positions: line
events: Ir Dw
summary: 1

ob=(1) /bin/app
fl=(1) app.c
fn=(1) main
20 10
cfn=(2) fib
calls=1 -10
+1 890
cob=(2) /lib/libc.so.6
cfi=(2) copy.c
cfn=(3) copy
calls=1 5
* {0}

fn=(2)
10 90
fi=(3) a.h
2 200
fe=(1)
cfn=(4) fib'2
calls=2 10
12 600

fn=(4)
10 600
cfn=(4)
calls=4 *
12 400

ob=(2)
fl=(2)
fn=(3)
5 {0}

totals: {1}
)",
                       in_copy, 900 + in_copy);
}

TEST(callgrind_reader, reads_each_form_of_line) {
    const std::pair<const char*, const char*> cases[] = {
        {"events: A B\r\nfl=a.c\r\nfn=f\r\n15 90 14\r\n15 1\r\n# note\r\n+1 . 0x10",
         "A f(a.c:15) 91 91\nB f(a.c:15) 14 14\nB f(a.c:16) 16 16"},
        {"positions: instr line\nevents: A\nfl=(1) a.c\nfn=(1) f\n0x10 9 1\njfi=(2) b.c\njcnd=1/2 +4 3\n* *\n"
         "fi=(2)\n+3 -2 5\nfn=(2) ???\n* * 2\n",
         "A ?(a.c:7) 2 2\nA f(a.c:9) 1 1\nA f(b.c:7) 5 5"},
        {"pid: 4\nthread: 1\nevents: A B\nfn=(1) f\n0 1 2\ntotals: 1 2\npart: 2\nthread: 2\nevents: "
         "B\nfn=(1)\n0 4",
         "A 4/1 f 1 1\nB 4/1 f 2 2\nB 4/2 f 4 4"},
        {"events: A\nfn=f\ncfn=g\ncalls=0 0\n0 50\n0 1\n", "A f 1 1"},
        {"creator: callgrind-3\nevents: A\nfn=(1) f\nfn=(2) (1)'2'(1)\n0 1\nfn=f'main\n0 2\nfn=g<'a>'2\n0 "
         "4\ntotals: 7",
         "A f 3 3\nA g<'a> 4 4"},
        {"events: A\nfn=f'2\n0 1", "A f'2 1 1"},
        {"cmd: ./app\nevents: Ir\nfl=a.c\nfn=f\n1 2\nsummary: 2", "Ir ./app f(a.c:1) 2 2"},
    };
    for (const auto& [text, expected] : cases) {
        EXPECT_TRUE(is_callgrind(text)) << text;
        EXPECT_EQ(outcome_of(read_callgrind, text), expected);
    }
    for (const char* other :
         {"events: 12\n", "version: 1\npid: 2\n", "main;events: x 1\n", "app 7 1.5: events: 1 f\n"})
        EXPECT_FALSE(is_callgrind(other)) << other;
}

TEST(callgrind_reader, names_the_line_of_damage) {
    const std::pair<const char*, const char*> cases[] = {
        {"events: A\nfn=(3)\n", "in:2: no name has been given the number (3)"},
        {"events: A\n1 2 3\n", "in:2: more costs than the 1"},
        {"events: A\n1 -2\n", "in:2: a cost must be a count"},
        {"events: A\n1 2x\n", "in:2: \"2x\" is not a number"},
        {"events: A\n-1 2\n", "in:2: the number of a source line is negative"},
        {"events: A\n1 18446744073709551615\n2 1\n", "in:3: the counts add up to more than 64 bits"},
        {"events: A\ncfn=g\ncalls=1 0\nfn=h\n", "in:4: calls= must be followed"},
        {"events: A\n1 2\nfunc=f\n", "in:3: \"func=f\" is no line"},
        {"events: A\n1 2\ntotals: 3\n", "in:3: the file is damaged or cut short"},
        {"events: A A\n", "in:1: \"events:\" must name each event once"},
        {"cmd: a\nevents: Ir\n1 2\n", "in:3: the file is cut short"},
        {"creator: opsift\nevents: A\nsummary: 3\n1 2\n", "in:4: the file is damaged or cut short"},
        {"version: 2\n", "in:1: version \"2\""},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_THAT(outcome_of(read_callgrind, text), ::testing::StartsWith(expected));
    const std::string whole = recording();
    for (size_t size = 20; size + 1 < whole.size(); ++size)
        EXPECT_THAT(outcome_of(read_callgrind, whole.substr(0, size)), ::testing::StartsWith("in:")) << size;
}

TEST(callgrind_reader, tells_namesakes_apart_unless_there_are_no_calls) {
    const scratch folder;
    const std::string text = "events: A\nfl=a.c\nfn=f\n1 2\nfl=b.c\nfn=f\n1 4\n";
    folder.write("flat", text);
    folder.write("calls", text + "cfn=f\ncalls=1 1\n1 3\n");
    EXPECT_EQ(rows_of(folder, "-l flat"), (shown_rows{{"f", 6}}));
    EXPECT_EQ(rows_of(folder, "-l calls"), (shown_rows{{"f", 4}, {"f", 2}}));
}

TEST(callgrind_reader, gives_calls_and_lines_and_so_do_its_copies) {
    const scratch folder;
    folder.write("in", recording());
    run_here(folder, "opreport --format=callgrind -o ours in");
    run_here(folder, "oparchive -o archive in");
    for (const std::string input : {"in", "ours", "archive"}) {
        EXPECT_EQ(rows_of(folder, "-l " + input), (shown_rows{{"fib", 890}, {"copy", 100}, {"main", 10}}));
        const std::string listed = run_here(folder, "opreport -lg " + input).out;
        EXPECT_THAT(listed, HasSubstr("Counted Ir events (exactly 1000)"));
        EXPECT_THAT(listed, ::testing::ContainsRegex("app.c:10 +app +fib"));
        const std::string view = run_here(folder, "opreport --function fib " + input).out;
        EXPECT_THAT(view, ::testing::ContainsRegex("890 +89.00% +main +app.c:21\n +600 +- +fib +app.c:12"));
        EXPECT_THAT(view, Not(HasSubstr("inclusive")));
    }
    EXPECT_THAT(run_here(folder, "opreport -c in lib-image:/lib/libc.so.6").out, Not(HasSubstr("fib")));
    EXPECT_THAT([&] { run_here(folder, "opreport --tree in"); },
                ::testing::ThrowsMessage<std::exception>(HasSubstr("its format (callgrind) keeps at most")));

    run_here(folder, "oparchive -o part in lib-image:/lib/libc.so.6");
    EXPECT_EQ(rows_of(folder, "-l part"), (shown_rows{{"copy", 100}}));
    EXPECT_EQ(run(folder, "grep -r fib part").status, 1);
}

TEST(callgrind_reader, exact_counts_need_one_run_a_side_and_sampled_ones_more) {
    const scratch folder;
    folder.write("old", recording());
    folder.write("new", recording(110));
    const outcome slower = run_here(folder, "opreport --baseline old new --fail-above=0.5");
    EXPECT_NE(slower.status, 0);
    EXPECT_THAT(slower.out, HasSubstr("Gate failed: 2 rows"));
    EXPECT_THAT(slower.out, Not(HasSubstr("use five")));
    EXPECT_EQ(run_here(folder, "opreport --baseline old old --fail-above=0").status, 0);
    folder.write("few", "cmd: a\nevents: Ir\nfn=f\n1 5\nsummary: 5\n");
    EXPECT_THAT(run_here(folder, "opreport --overview few").out, HasSubstr("No doubts"));

    for (const auto& [name, weight] : {std::pair("a", "100.5"), std::pair("b", "110.5")}) {
        folder.write("stacks", fmt::format("main;f 900\nmain;g {}\n", weight));
        run_here(folder, fmt::format("opreport --format=callgrind -o {} stacks", name));
        EXPECT_EQ(rows_of(folder, fmt::format("-l {}", name)), rows_of(folder, "-l stacks"));
    }
    EXPECT_EQ(run_here(folder, "opreport --baseline a b --fail-above=0.5").status, 0);
}

} // namespace
} // namespace opsift::testing
