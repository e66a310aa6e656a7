// What goes into a page from recordings that only the builder can make. testsuite/browser uses the page.
#include "libutil++/formatting.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr u64 first_moment = 1000 * ms;

class page : public ::testing::Test {
protected:
    std::string data_of(const std::string& words) const {
        return output_of(folder, "opreport --format=html " + words + " | grep 'id=\"data\"'");
    }

    // Each thread runs for 10 ms in turn, with a sample every millisecond.
    void record(const std::vector<perf_event>& events, i32 processes, i32 threads_each) const {
        perf_builder data(events);
        u64 now = first_moment;
        for (i32 pid = 100; pid <= 100 * processes; pid += 100) {
            data.at(now).exec(pid, fmt::format("app{}", pid / 100 % 2));
            for (i32 tid = pid; tid < pid + threads_each; ++tid) {
                if (tid != pid)
                    data.at(now).thread(pid, tid);
                if (events[0].records_switches)
                    data.at(now).switch_in({pid, tid});
                for (int count = 0; count < 10; ++count, now += ms)
                    for (u32 event = 0; event < events.size(); ++event)
                        data.at(now).sample({.pid = pid, .ip = 0x1000, .tid = tid, .event = event});
                if (events[0].records_switches)
                    data.at(now).switch_out({pid, tid});
            }
        }
        folder.write("p", data.file());
    }

    const scratch folder;
};

TEST_F(page, samples_without_times_give_a_page_without_a_timeline) {
    const perf_event untimed{.name = "cycles", .fields = usual_fields & ~u64{with_time}, .type = 0};
    record({untimed}, 1, 2);
    EXPECT_THAT(data_of("p"), AllOf(HasSubstr(R"("timeline":null)"), HasSubstr(R"("samples":20,)")));
    folder.write("text", "app 7 cycles: 10 f (/a)\napp 7 cycles: 10 g (/a)\n");
    EXPECT_THAT(data_of("text"), AllOf(HasSubstr(R"("timeline":null)"), HasSubstr(R"("samples":2,)")));
}

TEST_F(page, several_inputs_have_no_timeline_and_no_events_of_time_unasked) {
    record(events_of_level(1), 1, 2);
    EXPECT_THAT(data_of("--input=p --input=p"),
                AllOf(HasSubstr(R"("timeline":null)"), Not(HasSubstr(R"("name":"wall")"))));
    EXPECT_THAT(data_of("--input=p --input=p event:wall"), HasSubstr(R"("events":[{"name":"wall")"));
}

TEST_F(page, the_events_of_time_are_offered_where_there_are_switches) {
    record(events_of_level(0), 1, 2);
    EXPECT_THAT(data_of("p"), AllOf(HasSubstr(R"("known":"running")"), Not(HasSubstr(R"("name":"wall")"))));
    record(events_of_level(1), 1, 2);
    EXPECT_THAT(data_of("p"),
                AllOf(HasSubstr(R"("known":"states")"), HasSubstr(R"("events":[{"name":"cpu-clock)"),
                      HasSubstr(R"("name":"wall")"), HasSubstr(R"("name":"off-cpu")"),
                      HasSubstr(R"("name":"critical-path")")));
    EXPECT_THAT(data_of("p event:off-cpu"), HasSubstr(R"("events":[{"name":"off-cpu")"));
    EXPECT_EQ(data_of("p --jobs=1"), data_of("p --jobs=5"));
}

TEST_F(page, the_strips_are_threads_or_processes_or_programs_whichever_show_most_of_the_work) {
    record(events_of_level(1), 2, 3);
    EXPECT_THAT(data_of("p"), HasSubstr(R"({"name":"app0","id":202,"threads":1,)"));
    record(events_of_level(1), 2, 20);
    EXPECT_THAT(data_of("p"), HasSubstr(R"({"name":"app0","id":200,"threads":20,)"));
    record(events_of_level(1), 40, 1);
    EXPECT_THAT(data_of("p"), HasSubstr(R"({"name":"app0","id":null,"threads":20,)"));
    record(events_of_level(1), 1, 40);
    EXPECT_THAT(data_of("p"), HasSubstr(R"({"name":"","id":null,"threads":28,)"));
}

} // namespace
} // namespace opsift::testing
