// Recordings of threads that were there before perf.
#include "testsuite/support/in_process.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// perf record -p 1 -- sleep 1. Thread 2 never runs, and process 9 is the command.
std::string attached_to_a_server() {
    constexpr u32 thread_map = 73;
    byte_writer threads;
    threads.put(2).put(1).padded("server").put(0).put(2).padded("idler").put(0);
    perf_builder data(events_of_level(1));
    data.record(thread_map, 0, threads.str());
    data.at(0).rename(1, 1, "server").at(0).rename(1, 2, "idler").at(0).rename(9, 9, "perf-exec");
    data.at(10 * ms).sample({}).at(11 * ms).switch_out({}).at(41 * ms).switch_in({});
    return data.file();
}

TEST(attached_threads, are_only_those_that_perf_was_told_to_record) {
    const scratch folder;
    folder.write("perf.data", attached_to_a_server());
    run_here(folder, "oparchive -o stored");
    for (const std::string input : {"", "archive:stored"}) {
        const std::string threads = run_here(folder, "opreport --threads --format=csv " + input).out;
        EXPECT_THAT(threads, HasSubstr("1,1,server,1000000,0,30000000,"));
        EXPECT_THAT(threads, HasSubstr("1,2,idler,0,0,31000000,"));
        EXPECT_THAT(threads, Not(HasSubstr("perf-exec")));
    }
}

TEST(timeline, selects_no_more_than_all_when_it_cuts_waits) {
    const scratch folder;
    folder.write("perf.data", attached_to_a_server());
    EXPECT_THAT(run_here(folder, "opreport --timeline=0.01 event:wall").out, HasSubstr(": 100.00% of"));
}

} // namespace
} // namespace opsift::testing
