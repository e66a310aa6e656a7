#include "libpp/read/json/json_reader.h"

#include "libutil++/error.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view v8_nodes = R"x("nodes":[
{"id":9,"callFrame":{"functionName":"(root)","url":"","lineNumber":-1,"columnNumber":-1},"children":[2,3,4]},
{"id":2,"callFrame":{"functionName":"(idle)","url":"","lineNumber":-1}},
{"id":3,"callFrame":{"functionName":"(garbage collector)","url":"","lineNumber":-1}},
{"id":5,"parent":4,"callFrame":{"functionName":"","url":"file:///my%20app.js","lineNumber":6,"columnNumber":9},
 "hitCount":3,"positionTicks":[{"line":9,"ticks":2},{"line":8,"ticks":1}]},
{"id":4,"callFrame":{"functionName":"","url":"file:///my%20app.js","lineNumber":0,"columnNumber":0},"children":[6]},
{"id":6,"callFrame":{"functionName":"parse","url":"/node_modules/p/index.js","lineNumber":1,"columnNumber":0}}])x";
constexpr std::string_view v8_samples =
    R"("startTime":50,"endTime":9050,"samples":[4,2,5,5,3,5,6],"timeDeltas":[1000,2000,1000,-100,600,2000,500])";

std::string v8_profile() {
    return fmt::format("{{{},{}}}", v8_nodes, v8_samples);
}

std::string scope_of(std::string_view profiles) {
    return fmt::format(
        R"({{"profiles":[{}],"shared":{{"frames":[{{"name":"a"}},{{"name":"b"}},)"
        R"({{"name":"f","file":"/x.py","line":4,"col":null}},{{"name":"f","file":"/x.py","line":5}}]}}}})",
        profiles);
}

constexpr std::string_view sampled = R"(
{"type":"sampled","name":"Process 7 Thread 8 \"main\"","unit":"seconds","startValue":0,"endValue":1,
 "samples":[[0,2],[0,1],[0,3],[],[0,2]],"weights":[0.25,0.25,0.125,0.125,0.25]},
{"weights":[500],"samples":[[1]],"unit":"milliseconds","name":"other","type":"sampled"})";
constexpr std::string_view evented = R"({"type":"evented","unit":"milliseconds","startValue":-5,"events":[
{"type":"O","at":-5,"frame":0},{"type":"O","at":5,"frame":2},{"type":"O","at":15,"frame":1},
{"type":"C","at":15,"frame":1},{"type":"C","at":35,"frame":2},{"frame":0,"at":40,"type":"C"}]})";

TEST(json_reader, reads_a_cpuprofile_with_its_members_in_any_order) {
    const std::string expected =
        "cpu (anonymous)@/my app.js(/my app.js:1) 1 1000000\n"
        "cpu (anonymous)@/my app.js(/my app.js:1);(anonymous)@/my app.js(/my app.js:8) 1 1000000\n"
        "cpu (anonymous)@/my app.js(/my app.js:1);(anonymous)@/my app.js(/my app.js:9) 2 2000000\n"
        "cpu (anonymous)@/my app.js(/my app.js:1);parse@/node_modules/p/index.js(/node_modules/p/index.js:2) "
        "1 "
        "500000\n"
        "cpu (garbage collector)@[engine] 1 500000";
    EXPECT_EQ(outcome_of(read_json, v8_profile()), expected);
    // Each of its bytes in turn is the first of a piece that is read.
    for (size_t shift = 0; shift < v8_samples.size(); ++shift)
        EXPECT_EQ(outcome_of(read_json, fmt::format("\xef\xbb\xbf{{\"x\":[\"{}\",{{}}],\r\n{},{}}}\n",
                                                    std::string(65520 - shift, 'x'), v8_samples, v8_nodes)),
                  expected);
}

TEST(json_reader, reads_speedscope_files) {
    EXPECT_EQ(outcome_of(read_json, scope_of(sampled)), "cpu /2 b 1 500000000\n"
                                                        "cpu 7/8 ? 1 125000000\n"
                                                        "cpu 7/8 a;b 1 250000000\n"
                                                        "cpu 7/8 a;f@/x.py(/x.py:4) 2 500000000\n"
                                                        "cpu 7/8 a;f@/x.py(/x.py:5) 1 125000000");
    EXPECT_EQ(outcome_of(read_json, scope_of(evented)),
              "time /1 a 2 15000000\ntime /1 a;f@/x.py(/x.py:4) 2 30000000");
    EXPECT_EQ(outcome_of(read_json,
                         scope_of(R"({"type":"sampled","samples":[[0],[1]],"weights":[0.07,3]},)"
                                  R"({"type":"sampled","unit":"bytes","samples":[[0]],"weights":[64]})")),
              "bytes /2 a 1 64\nsamples /1 a 100 7\nsamples /1 b 100 300");
}

TEST(json_reader, says_what_is_wrong_and_where) {
    const std::string node = R"({"id":1,"callFrame":{})";
    const std::pair<std::string, const char*> cases[] = {
        {"{\"a\":1,\n\n\"b\" 2}",
         "in:3: the JSON is damaged: Missing a colon after a name of object member (at byte 13)"},
        {v8_profile() + std::string(1, '\0') + "x", "must not be followed by other values"},
        {R"({"samples":[1,"2"]})", "in:1: an entry of \"samples\" must be a whole number"},
        {R"({"samples":[1.5]})", "must be a whole number"},
        {R"({"samples":[],"samples":[]})", "has \"samples\" twice"},
        {R"({"startTime":1.00000000000e-2147483639})", "a number is out of range"},
        {R"({"nodes":[{"id":1}]})", "lacks \"callFrame\""},
        {"{\"nodes\":[" + node + "}," + node + "}]}", "two nodes have the id 1"},
        {"{\"nodes\":[" + node + ",\"children\":[1]}]}", "node 1 is among its own callers"},
        {"{\"nodes\":[" + node + ",\"children\":[2]}]}", "refers to node 2, which is not there"},
        {"{\"nodes\":[" + node + R"(}],"samples":[1,0],"timeDeltas":[1,1]})", "samples[1] is node 0"},
        {"{\"nodes\":[" + node + R"(}],"samples":[1],"timeDeltas":[]})", "1 samples, but 0 timeDeltas"},
        {"{\"nodes\":[" + node + R"(}],"samples":[1],"timeDeltas":[1e30]})", "does not fit 62 bits"},
        {"{\"x\":" + std::string(1'000'000, '['), "nested more than the limit of 500"},
        {scope_of(R"({"type":"sampled","samples":[[4,0]],"weights":[1]})"), "profiles[0] refers to frame 4"},
        {scope_of(R"({"type":"sampled","samples":[[0]],"weights":[]})"), "1 samples, but 0 weights"},
        {scope_of(R"({"type":"sampled","samples":[[0]],"weights":[-1]})"), "a weight is negative"},
        {scope_of(R"({"type":"sampled","unit":"ticks"})"), "no unit \"ticks\""},
        {scope_of(R"({"type":"evented","events":[{"type":"O","at":1,"frame":1}]})"), "frame 1 is still open"},
        {scope_of(R"({"type":"evented","events":[{"type":"C","at":1,"frame":0}]})"), "closes frame 0"},
        {scope_of(""), "no samples"},
        {R"([{"pid":1,"ph":"X"},)", "it is a Chrome trace"},
        {R"({"traceEvents":[],"samples":[{}]})", "it is a Chrome trace"},
        {R"({"meta":{},"libs":[],"shared":{}})", "it is a Firefox Profiler file"},
        {R"({"snapshot":{"node_count":1},"nodes":[1]})", "it is a V8 heap snapshot"},
        {R"({"name":"app"})", "not a profile of a known format"},
    };
    for (const auto& [text, reason] : cases) {
        EXPECT_TRUE(is_json(text));
        EXPECT_THAT(outcome_of(read_json, text), HasSubstr(reason));
    }
    const std::string whole = scope_of(sampled);
    for (size_t size = 2; size < whole.size(); ++size)
        EXPECT_THAT(outcome_of(read_json, whole.substr(0, size)), HasSubstr("cut short")) << size;
    for (const char* folded : {"[unknown];a 1", "{closure};a 1", "{\"a\"};b 1"})
        EXPECT_FALSE(is_json(folded));
}

TEST(json_reader, gives_reports_their_functions_kinds_threads_and_times) {
    const scratch folder;
    folder.write("v8", v8_profile());
    folder.write("py", scope_of(sampled));
    folder.write("traced", scope_of(evented));
    const std::pair<std::string, const char*> cases[] = {
        {"gzip <v8 | opreport -lg --format=csv -", "js,7,[^\n]*3,3000000,.*js,1,[^\n]*1,1000000,"},
        {"opreport --breakdown --weight=samples v8", "application +4 .*libraries +1 .*other +1 "},
        {"opreport --format=folded --time=0.0029-0.0031 v8", "^[(]anonymous[)];[(]anonymous[)] 1000000\n$"},
        {"opreport --format=folded comm:main py", "a;b 250000000\na;f 625000000\n$"},
        {"opreport --format=folded --time=0.005-0.02 traced", "^a 5000000\na;f 10000000\n$"},
        {"opreport --threads py", "1000.* main\n.*500.* other"},
        {"opreport --threads py 2>&1", "stand for.\nrunning"},
        {"opreport --overview v8", "node --cpu-prof-interval.*[(]anonymous[)] .my app.js:7.\n"},
        {"opreport --format=callgrind v8 | opreport -l --format=csv -",
         "[(]my app.js:7[)],,,,3000000,.*[(]my app.js:1[)],,,,1000000,"},
        {"sed s/:6,.col/:16,\\\"col/ v8 >moved; opreport --baseline v8 moved --format=csv",
         "my app.js,[(]anonymous[)],4000000,4000000,0,"},
        {"sed s/my%20app/else/ v8 >else; opreport --baseline v8 else --format=csv",
         "my app.js,[(]anonymous[)],4000000,0,"},
    };
    for (const auto& [command, expected] : cases)
        EXPECT_THAT(output_of(folder, command), ContainsRegex(expected)) << command;
}

TEST(json_reader, writes_excerpts_that_report_as_the_input_does) {
    const scratch folder;
    const std::pair<std::string, const char*> inputs[] = {
        {v8_profile(), "parse"}, {scope_of(sampled), "other"}, {scope_of(evented), "\"b\""}};
    for (const auto& [text, left_out] : inputs) {
        folder.write("in", text);
        EXPECT_THAT(output_of(folder, "rm -rf a; oparchive -o a --input in 'lib-image:/my*,/x.py' >&2;"
                                      "find a -type f -exec cat {} +"),
                    Not(HasSubstr(left_out)));
        for (const std::string options : {"--format=folded", "-ldg --format=csv", "--timeline --format=csv"})
            EXPECT_EQ(output_of(folder, "opreport " + options + " --input a"),
                      output_of(folder, "opreport " + options + " --input in 'lib-image:/my*,/x.py'"));
    }
}

} // namespace
} // namespace opsift::testing
