// --show, --collapse-recursion and --demangle=compact, and the names that filters go by.
#include "testsuite/support/in_process.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class frames_and_names : public ::testing::Test {
protected:
    frames_and_names() {
        folder.write("py.folded", "start;py::main;eval;py::fib;eval;py::fib;add 7\n"
                                  "start;py::main;eval;py::fib;eval;py::even;eval;py::fib 2\n"
                                  "start;gc;gc;gc 1\n");
        folder.write("shop.folded",
                     "main;_ZN4shop3taxEd 7\nmain;_ZN4shop3taxEm 3\n"
                     "main;_ZN4shop6reportIiEEvRKSt6vectorIT_SaIS2_EE;_ZSt4sortIPiEvT_S1_ 5\n");
    }

    std::string out(const std::string& options) const { return run_here(folder, "opreport " + options).out; }
    std::string folded(const std::string& options) const { return out("--format=folded " + options); }

    scratch folder;
};

TEST_F(frames_and_names, show_keeps_the_matching_frames_and_every_sample) {
    EXPECT_EQ(folded("--show=^py:: py.folded"),
              "(hidden) 1\npy::main;py::fib;py::even;py::fib 2\npy::main;py::fib;py::fib 7\n");
    EXPECT_EQ(folded("--show=^py:: --show=start --hide=fib --ignore=add py.folded"),
              "start 1\nstart;py::main;py::even 2\n");
    EXPECT_EQ(rows_of(folder, "--show=^py:: --inclusive -i py::fib py.folded"),
              (shown_rows{{"py::fib", 9, 9}}));
}

TEST_F(frames_and_names, runs_collapse_after_frames_are_hidden) {
    EXPECT_EQ(folded("--collapse-recursion --focus=gc py.folded"), "start;gc 1\n");
    EXPECT_EQ(folded("--collapse-recursion --show=^py:: py.folded"),
              "(hidden) 1\npy::main;py::fib 7\npy::main;py::fib;py::even;py::fib 2\n");
    EXPECT_EQ(rows_of(folder, "--collapse-recursion --inclusive py.folded"),
              rows_of(folder, "--inclusive py.folded"));
}

TEST_F(frames_and_names, a_collapsed_run_has_the_line_of_its_innermost_frame) {
    folder.write("s.txt", "p 1/1 1.0: 1 cpu-clock:\n\t10 walk (/p)\n  /w.c:7\n\t20 walk (/p)\n  /w.c:9\n"
                          "\t30 main (/p)\n  /m.c:2\n\n");
    const std::string lines = out("--collapse-recursion --by=line --inclusive s.txt");
    EXPECT_THAT(lines, HasSubstr("w.c:7"));
    EXPECT_THAT(lines, HasSubstr("m.c:2"));
    EXPECT_THAT(lines, Not(HasSubstr("w.c:9")));
}

TEST_F(frames_and_names, compact_names_keep_what_tells_rows_apart) {
    EXPECT_EQ(folded("-D compact shop.folded"),
              "main;shop::report;std::sort 5\nmain;shop::tax(double) 7\nmain;shop::tax(unsigned long) 3\n");
    EXPECT_EQ(rows_of(folder, "-D compact --by=symbol shop.folded"),
              (shown_rows{{"shop::tax(double)", 7}, {"std::sort", 5}, {"shop::tax(unsigned long)", 3}}));
}

TEST_F(frames_and_names, compact_names_go_with_code_that_has_no_name) {
    folder.write("s.txt", "p 1/1 1.0: 1 cpu-clock:\n\t10 _ZN4shop3taxEd (/p)\n\t20 [unknown] (/l.so)\n\n");
    EXPECT_EQ(folded("-D compact s.txt"), "p;[l.so];shop::tax 1\n");
    EXPECT_EQ(folded("-D compact --show=tax s.txt"), "p;shop::tax 1\n");
}

TEST_F(frames_and_names, filters_go_by_the_compact_or_the_printed_name) {
    for (const std::string mode : {"none", "normal", "smart", "compact", "short"}) {
        EXPECT_EQ(rows_of(folder, "-l --focus='^std::sort$' shop.folded -D " + mode).at(0).samples, 5)
            << mode;
        EXPECT_EQ(rows_of(folder, "-l -i shop::tax shop.folded -D " + mode).size(), 2) << mode;
    }
    EXPECT_EQ(rows_of(folder, "-l --focus='^void std::' shop.folded").at(0).samples, 5);
}

TEST_F(frames_and_names, a_function_has_one_compact_name_on_both_sides) {
    folder.write("old.folded", "main;_ZN4shop3taxEd 9\n");
    for (const std::string sides :
         {"-l { old.folded } { shop.folded }", "--baseline=old.folded shop.folded"}) {
        const std::string table = out("-D compact --format=csv " + sides);
        EXPECT_THAT(table, HasSubstr(",shop::tax(double),"));
        EXPECT_THAT(table, HasSubstr(",std::sort,"));
        EXPECT_THAT(table, Not(HasSubstr(",shop::tax,")));
    }
    const std::string shown = out("--show=^main --format=csv --baseline=old.folded shop.folded");
    EXPECT_THAT(shown, HasSubstr(",main,"));
    EXPECT_THAT(shown, Not(HasSubstr("shop::")));
}

} // namespace
} // namespace opsift::testing
