#include "libpp/read/atp/atp_reader.h"

#include "libutil++/error.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/run.h"

#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

constexpr const char* header = "TraceFileVersion=3.2\r\nApplication=app\r\nOS Version=Windows 10\r\n";

std::string timed(std::string_view name, u64 start, u64 end) {
    return fmt::format("{:<5}{:<45}{:<21}{:<21}\r\n", 7, name, start, end);
}

std::string timestamps() {
    return "=====ocl Timestamp Output=====\r\n1\r\n2\r\n" + timed("clA", 100, 130) + timed("clB", 200, 150) +
           "2\r\n1\r\n" + timed("clA", 300, 305);
}

constexpr const char* stacks =
    "=====CodeXL ocl Stack Trace Output=====\nProfilerVersion=3.1\n"
    "2\n1\nclA\t0x7FF6A1B21C40+NULL\n"
    "1\n2\nclA\tT<unsigned&nbsp;char>::operator+=\t5\tC:\\My&nbsp;Code\\a.cpp\nclB\n";

constexpr const char* joined = "ocl-api app /1 T<unsigned char>::operator+=@app(C:\\My "
                               "Code\\a.cpp:5);clA@[ocl](C:\\My Code\\a.cpp:5) 1 30\n"
                               "ocl-api app /1 clB@[ocl] 1 0\n"
                               "ocl-api app /2 0x7ff6a1b21c40+0x0@app;clA@[ocl] 1 5";

TEST(atp_reader, joins_the_sections_of_a_call) {
    const std::string file = header + std::string("=====ocl API Trace Output=====\n2\n1\n0 = clA ( 1;2 )\n") +
                             timestamps() + "=====Perfmarker Output=====\nanything\n" + stacks;
    EXPECT_TRUE(is_atp(file));
    EXPECT_EQ(outcome_of(read_atp, file), joined);
}

TEST(atp_reader, picks_up_the_stacks_beside_it) {
    const scratch folder;
    folder.write("run.st", stacks);
    input_stream source(folder.write("run.atp", header + timestamps()));
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    const profile read = read_atp(source, request);
    EXPECT_EQ(spell(read), joined);

    output_of(folder, "oparchive run.atp -o archive && rm run.*");
    EXPECT_EQ(output_of(folder, "opreport archive --format=folded tid:2"), "app;0x7ff6a1b21c40+0x0;clA 5\n");
    EXPECT_EQ(output_of(folder, "opreport archive -X --separate=tid | grep -c '<thread '"), "2\n");
}

TEST(atp_reader, counts_calls_without_timestamps) {
    const char* alone =
        "=====hsa Stack Trace Output=====\n9\n4\nf\tNA\t40\t/x/v.cpp\nf\tNA\t0\t\nf\tg\t0\nf\n";
    EXPECT_TRUE(is_atp(alone));
    EXPECT_EQ(outcome_of(read_atp, alone), "hsa-api /9 f@[hsa] 2 2\nhsa-api /9 g;f@[hsa] 1 1\n"
                                           "hsa-api /9 v.cpp:40(/x/v.cpp:40);f@[hsa](/x/v.cpp:40) 1 1");
    EXPECT_EQ(outcome_of(read_atp, "=====hsa API Trace Output=====\n9\n2\n = f ( a=1 )\nOK = f (  )\n"
                                   "=====hsa Kernel Timestamp Output=====\n1\nkernel 0x1 2 3\n"),
              "hsa-api /9 f@[hsa] 2 2");
}

TEST(atp_reader, parts_a_long_name_from_its_start_time) {
    for (const std::string& name : {std::string(45, 'f'), std::string(47, 'f'), std::string(47, 'f') + "_v2"})
        EXPECT_EQ(outcome_of(read_atp, "=====hsa Timestamp Output=====\n9\n1\n" + timed(name, 8000, 8007)),
                  "hsa-api /9 " + name + "@[hsa] 1 7");
}

TEST(atp_reader, warns_once_of_stack_entries_for_other_calls) {
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    EXPECT_EQ(outcome_of(read_atp,
                         timestamps() + "=====ocl Stack Trace Output=====\n1\n2\nclX\tf\t1\nclY\tg\t1\n",
                         request),
              "ocl-api /1 clA@[ocl] 1 30\nocl-api /1 clB@[ocl] 1 0\nocl-api /2 clA@[ocl] 1 5");
    EXPECT_EQ(messages.messages().size(), 1U);
}

TEST(atp_reader, selects_by_start_time) {
    read_request request = full_request();
    request.time = time_window{100, 200};
    EXPECT_EQ(outcome_of(read_atp, timestamps(), request), "ocl-api /1 clB@[ocl] 1 0");
    EXPECT_EQ(outcome_of(read_atp, stacks, request),
              "in: --time needs the times of calls, and the trace has no Timestamp section");
}

TEST(atp_reader, says_what_is_wrong_and_where) {
    const std::pair<const char*, const char*> cases[] = {
        {"1\n3\nf\n", "in:3: the count is 3, but 1 entries follow"},
        {"1\n2\nf\n2\n1\nf\n", "in:3: the count is 2, but 1 entries follow"},
        {"1\n2\nf\n=====Other=====\n", "in:3: the count is 2, but 1 entries follow"},
        {"1\n1\nf\ng\n", "in:5: expected the id of a thread, not \"g\""},
        {"1\nmany\n", "in:3: expected the number of entries, not \"many\""},
        {"1\n", "in:2: no count of entries follows the thread's id"},
        {"1\n1\nf\tg\n", "in:4: \"f g\" is not an entry of a stack trace"},
        {"1\n1\nf g 1 a.c\n", "in:4: \"f g 1 a.c\" is not an entry of a stack trace"},
        {"1\n0\n", "in: the input has no samples"},
    };
    for (const auto& [blocks, expected] : cases)
        EXPECT_EQ(outcome_of(read_atp, std::string("=====ocl Stack Trace Output=====\n") + blocks), expected);
    EXPECT_EQ(outcome_of(read_atp, "=====ocl Timestamp Output=====\n1\n1\n0 f 10\n"),
              "in:4: \"0 f 10\" is not a type, a name, a start time and an end time");
}

} // namespace
} // namespace opsift::testing
