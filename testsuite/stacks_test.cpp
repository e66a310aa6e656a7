// opreport on stacks: --inclusive, --tree, --focus, --ignore and --hide.
#include "testsuite/support/in_process.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

class stacks : public ::testing::Test {
protected:
    stacks() {
        folder.write("p", "main;work;hash 40\n"
                          "main;work;fib;fib;fib 20\n"
                          "main;work 10\n"
                          "main;load;hash 20\n"
                          "main;load;_ZN2io4readEi 10\n");
    }

    std::string report(const std::string& options) const {
        return output_of(folder, "opreport --input p " + options);
    }

    void expect_refusal(const std::string& command, const std::string& reason) const {
        const outcome result = run(folder, command);
        EXPECT_EQ(result.status, 1) << command;
        EXPECT_EQ(result.out, "") << command;
        EXPECT_THAT(result.err, HasSubstr(reason)) << command;
    }

    scratch folder;
};

TEST_F(stacks, inclusive_counts_recursion_once_and_sorts) {
    EXPECT_EQ(rows_of(folder, "p --inclusive"), (shown_rows{{"main", 0, 100},
                                                            {"work", 10, 70},
                                                            {"hash", 60, 60},
                                                            {"load", 0, 30},
                                                            {"fib", 20, 20},
                                                            {"io::read(int)", 10, 10}}));
    EXPECT_THAT(report("--inclusive --format=csv"), HasSubstr(",work,,,,10,10,,70,70\n"));
}

TEST_F(stacks, the_threshold_goes_by_inclusive_cost) {
    EXPECT_EQ(rows_of(folder, "p --inclusive -t 65"), (shown_rows{{"main", 0, 100}, {"work", 10, 70}}));
}

TEST_F(stacks, filters_change_the_stacks) {
    const std::pair<const char*, const char*> cases[] = {
        {"--focus=oa", "main;load;hash 20\nmain;load;io::read(int) 10\n"},
        {"--focus='^(fib|io::read\\(int\\))$'", "main;load;io::read(int) 10\nmain;work;fib;fib;fib 20\n"},
        {"--focus=_ZN2io --demangle=none", "main;load;_ZN2io4readEi 10\n"},
        {"--ignore='hash|load'", "main;work 10\nmain;work;fib;fib;fib 20\n"},
        {"--ignore=hash --ignore=load", "main;work 10\nmain;work;fib;fib;fib 20\n"},
        {"--focus=work --ignore='hash|fib'", "main;work 10\n"},
        {"--hide='work|load|fib'", "main 30\nmain;hash 60\nmain;io::read(int) 10\n"},
        {"--focus=load --hide=load", "main;hash 20\nmain;io::read(int) 10\n"},
        {"--hide=.", "(hidden) 100\n"},
    };
    for (const auto& [options, expected] : cases)
        EXPECT_EQ(report(std::string("--format=folded ") + options), expected) << options;
}

TEST_F(stacks, filters_apply_to_flat_reports_too) {
    EXPECT_EQ(rows_of(folder, "p -l --focus=load --hide=hash"),
              (shown_rows{{"load", 20}, {"io::read(int)", 10}}));
    EXPECT_THAT(report("-ln --focus=load --hide=hash"), HasSubstr("66.6667"));
    EXPECT_EQ(rows_of(folder, "p --ignore=load"), (shown_rows{{"[unknown]", 70}}));
}

TEST_F(stacks, the_tree_goes_from_the_roots_down) {
    EXPECT_THAT(report("--tree"), EndsWith("samples    total     self  symbol\n"
                                           "    100  100.00%    0.00%  main\n"
                                           "     70   70.00%   10.00%  ├ work\n"
                                           "     40   40.00%   40.00%  │ ├ hash\n"
                                           "     20   20.00%    0.00%  │ └ fib\n"
                                           "     20   20.00%    0.00%  │   └ fib\n"
                                           "     20   20.00%   20.00%  │     └ fib\n"
                                           "     30   30.00%    0.00%  └ load\n"
                                           "     20   20.00%   20.00%    ├ hash\n"
                                           "     10   10.00%   10.00%    └ io::read(int)\n"));
    EXPECT_EQ(report("--tree -n -t 30 | awk '{print $NF}'"), "main\nwork\nhash\nload\n");
}

TEST_F(stacks, the_tree_of_callers_goes_up) {
    EXPECT_EQ(report("--tree=callers -n -t 21"), "     60   60.00%  hash\n"
                                                 "     40   40.00%  └ work\n"
                                                 "     40   40.00%    └ main\n");
}

TEST_F(stacks, each_class_has_its_tree_under_the_application) {
    folder.write("p", "app 7 1.1: 5 cycles:\n\t10 [unknown] (/lib/libc.so.6)\n\t20 main (/bin/app)\n\n"
                      "app 8 1.2: 15 cycles:\n\t20 main (/bin/app)\n\n");
    EXPECT_EQ(report("--tree -n --separate=tid"), "cycles, tid 7 (app):\n"
                                                  "      5  100.00%    0.00%  app\n"
                                                  "      5  100.00%    0.00%  └ main\n"
                                                  "      5  100.00%  100.00%    └ [libc.so.6]\n"
                                                  "\n"
                                                  "cycles, tid 8 (app):\n"
                                                  "     15  100.00%    0.00%  app\n"
                                                  "     15  100.00%  100.00%  └ main\n");
}

TEST_F(stacks, a_deep_tree_stops_indenting) {
    std::string stack;
    for (int depth = 0; depth < 5000; ++depth)
        stack += "f;";
    folder.write("p", stack + "end\x1b[2J 1\n");
    const std::string tree = report("--tree");
    EXPECT_THAT(tree, EndsWith("  [5000] end?[2J\n"));
    EXPECT_LT(tree.size(), 5000U * 200);
}

TEST_F(stacks, on_a_terminal_the_tree_fits_the_width) {
    folder.write("p", "main;" + std::string(50, 'x') + " 1\nmain;" + std::string(11, 'y') + " 1\n");
    EXPECT_EQ(
        output_of(
            folder,
            R"(python3 -c 'import pty; pty.spawn(["sh", "-c", "stty cols 40; NO_COLOR=1 opreport -n --tree p 2>notes"])' </dev/null)"),
        "      2  100.00%    0.00%  main\r\n"
        "      1   50.00%   50.00%  ├ xxxx…xxxxxx\r\n"
        "      1   50.00%   50.00%  └ yyyyyyyyyyy\r\n");
}

TEST_F(stacks, what_cannot_work_is_refused) {
    expect_refusal("opreport --input p --focus='('", "--focus=(");
    expect_refusal("opreport --input p --focus=nothing", "no sample is left");
    expect_refusal("opreport --input p --tree=sideways", "callees or callers");
    expect_refusal("opreport --input p --tree --format=csv", "--tree");
    expect_refusal("opreport --input p --tree -c", "--callgraph");
    expect_refusal("opreport --tree '{' input:p '}' '{' input:p '}'", "--tree");

    session_builder(folder).add({.app = "/bin/gone", .entries = {{16, 3}}});
    for (const std::string option : {"--inclusive", "--tree", "--focus=a", "--ignore=a", "--hide=a"})
        expect_refusal("opreport " + option, "stack");
}

} // namespace
} // namespace opsift::testing
