// The events of time in each report, format and tool, in archives, and in the overview.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/in_process.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr u64 program_base = 0x550000000000;

class waiting_run : public ::testing::Test {
protected:
    perf_sample in(const char* function, i32 pid = 1, i32 tid = 1, u32 cpu = 0) const {
        return {.pid = pid,
                .ip = program_base + app.offset_of(function) + 1,
                .callers = {program_base + app.offset_of("main") + 1},
                .tid = tid,
                .cpu = cpu};
    }

    // Thread 1 runs for 10 ms, is blocked in fetch() for 80 until process 5 wakes it, is runnable for 1 and
    // runs for 9. Process 5 is blocked in nap() for 70 of those 80. Thread 2 has no sample, and idles.
    void record(int level) const {
        perf_builder data(events_of_level(level));
        data.at(1000 * ms).exec(1, "demo").map({.start = program_base, .path = "/demo"});
        data.at(1002 * ms).sample(in("work")).at(1003 * ms).sample(in("fetch", 1, 1, 1));
        data.at(1004 * ms).thread(1, 2).at(1005 * ms).switch_in({1, 2}).at(1005 * ms + 10).switch_out({1, 2});
        data.at(1008 * ms).fork(1, 5).at(1010 * ms - 10).switch_sample(in("fetch"));
        data.at(1010 * ms).switch_out({}).at(1010 * ms).switch_in({5});
        data.at(1011 * ms).exec(5, "secret").map({.pid = 5, .start = program_base, .path = "/secret"});
        data.at(1012 * ms).sample(in("work", 5, 5)).at(1015 * ms - 10).switch_sample(in("nap", 5, 5));
        data.at(1015 * ms).switch_out({5}).at(1085 * ms).switch_in({5});
        data.at(1090 * ms).waking(in("work", 5, 5), 1).at(1091 * ms).switch_in({});
        data.at(1095 * ms).sample(in("work")).at(1100 * ms).exit({}).at(1100 * ms).exit({5});
        folder.write("perf.data", data.file());
        output_of(folder, "cp demo secret");
    }

    std::string report(const std::string& words) const {
        return run_here(folder, "opreport --root . " + words).out;
    }

    // Without the input's name, which comes last.
    std::string threads(const std::string& words) const {
        return output_of(folder, "opreport --threads --format=csv " + words + " | cut -d, -f1-8");
    }

    std::string archived(const std::string& words, const std::string& name = "stored") const {
        return run_here(folder, fmt::format("opreport --format=csv archive:{} {}", name, words)).out;
    }

    const scratch folder;
    const test_program app{folder, "demo",
                           "void work(void) {}\nvoid fetch(void) {}\nvoid nap(void) {}\n"
                           "int main(void) { return 0; }\n",
                           "-O0 -g -fPIE -pie"};
};

TEST_F(waiting_run, costs_milliseconds_in_every_text) {
    record(3);
    for (const char* options : {"", "-l", "-l -a", "-d", "-c", "--inclusive", "--by=symbol", "--tree",
                                "--tree=callers", "--function=fetch", "--breakdown", "--cover-set=50"})
        EXPECT_THAT(report(fmt::format("{} event:off-cpu tid:1", options)),
                    AllOf(ContainsRegex("8[01]\\.0 "), HasSubstr("ms"), Not(HasSubstr("samples"))))
            << options;
    EXPECT_THAT(report("-l event:off-cpu tid:1"), HasSubstr("Counted off-cpu events (81.0 ms)"));
    EXPECT_THAT(report("-l --weight=samples event:off-cpu tid:1"), HasSubstr("samples  %"));
}

TEST_F(waiting_run, is_selected_by_a_share_of_its_time_where_that_is_known) {
    record(3);
    EXPECT_THAT(report("-l --focus=nap event:critical-path"), HasSubstr(": 70.00% of the time\n"));
    EXPECT_THAT(report("--baseline perf.data --input perf.data --focus=nap event:critical-path"),
                HasSubstr(": 70.00% of the time"));
    EXPECT_THAT(report("-l event:wall tid:1"), HasSubstr("Selected by event:wall tid:1\n"));
}

TEST_F(waiting_run, counts_microseconds_in_xml) {
    record(3);
    EXPECT_THAT(
        report("-X event:off-cpu tid:1"),
        AllOf(HasSubstr("setupcount=\"1000\""), HasSubstr("\n80000</count>"), HasSubstr("\n1000</count>")));
}

TEST_F(waiting_run, stays_time_in_a_pprof_file) {
    record(3);
    for (const std::string event : {"off-cpu", "wall", "latency", "critical-path"}) {
        report("--format=pprof -o stored.pb.gz event:" + event);
        EXPECT_EQ(report("-n --by=symbol --inclusive stored.pb.gz"),
                  report("-n --by=symbol --inclusive event:" + event));
    }
}

TEST_F(waiting_run, charges_a_wait_to_the_line_that_called_it) {
    record(3);
    for (const char* option : {"--charge-caller", "--inclusive"})
        EXPECT_THAT(
            run_here(folder, fmt::format("opannotate -s --root . {} event:off-cpu tid:1", option)).out,
            ContainsRegex("81\\.0 100\\.000 +:void fetch"))
            << option;
}

TEST_F(waiting_run, has_a_fixed_time_for_each_count_of_gprof_and_a_session) {
    record(3);
    run_here(folder, "opgprof --root . event:off-cpu tid:1");
    EXPECT_THAT(output_of(folder, "gprof -bp demo gmon.out"),
                ContainsRegex("100\\.00 +0\\.08 +0\\.08 .*fetch"));
    run_here(folder, "opimport --root . --input perf.data --session-dir made event:off-cpu tid:1");
    EXPECT_EQ(rows_of(folder, "--root . -l --session-dir made"),
              (shown_rows{{"(blocked)", 8000}, {"(runnable)", 100}}));
}

TEST_F(waiting_run, is_the_same_in_an_archive) {
    for (const int level : {1, 2, 3})
        for (const std::string spec : {"", "event:wall", "event:critical-path"}) {
            record(level);
            output_of(folder, "rm -rf stored");
            run_here(folder, "oparchive --root . -o stored " + spec);
            EXPECT_EQ(threads("archive:stored"), threads("")) << level << spec;
            for (const std::string asked : {"--timeline=0.01 event:wall", "--inclusive event:off-cpu",
                                            "--inclusive event:latency", "--inclusive event:critical-path"})
                EXPECT_EQ(archived(asked), report("--format=csv " + asked)) << level << spec << asked;
        }
}

TEST_F(waiting_run, is_the_same_in_an_archive_of_a_part_of_it) {
    record(3);
    for (const std::string spec : {"tgid:1", "tid:1", "tid:5", "comm:secret", "cpu:0", "image:/secret"}) {
        output_of(folder, "rm -rf stored again");
        run_here(folder, "oparchive --root . -o stored event:wall " + spec);
        run_here(folder, "oparchive -o again archive:stored");
        for (const std::string asked : {"-l", "--timeline=0.01", "-l --time=0.001-0.05"})
            for (const char* name : {"stored", "again"})
                EXPECT_EQ(archived(fmt::format("{} event:wall {}", asked, spec), name),
                          report(fmt::format("--format=csv {} event:wall {}", asked, spec)))
                    << spec << ' ' << asked << ' ' << name;
    }
}

TEST_F(waiting_run, leaves_other_processes_out_of_an_archive_which_says_what_it_lacks) {
    record(3);
    run_here(folder, "oparchive --root . -o stored tgid:1");
    EXPECT_EQ(threads("archive:stored"), threads("tgid:1"));
    EXPECT_EQ(run(folder, "grep -r secret stored/var || ls stored/secret").status, 2);
    for (const std::string event : {"latency", "critical-path"})
        EXPECT_THAT(run(folder, "opreport archive:stored event:" + event).err,
                    HasSubstr("depends on all threads"));
}

TEST_F(waiting_run, ends_a_thread_in_an_archive_where_it_becomes_another_program) {
    record(3);
    run_here(folder, "oparchive --root . -o stored comm:demo");
    EXPECT_THAT(archived("--threads"), HasSubstr("5,5,demo,1000000,2000000,0,"));
}

TEST_F(waiting_run, keeps_switches_in_an_archive_that_other_processes_have_traced) {
    std::vector<perf_event> events = events_of_level(3);
    events.front().records_switches = false;
    perf_builder data(events);
    data.at(10 * ms).exec(1, "demo").at(11 * ms).exec(5, "secret");
    data.at(20 * ms).switch_sample({}, false, 5).at(50 * ms).switch_sample({.pid = 5}, false, 1);
    data.at(60 * ms).sample({});
    folder.write("perf.data", data.file());
    run_here(folder, "oparchive -o stored tgid:1");
    EXPECT_THAT(threads("archive:stored"), ::testing::EndsWith("waits\n1,1,demo,20000000,0,30000000,0,1\n"));
}

TEST_F(waiting_run, leaves_out_of_an_archive_another_process_with_the_same_id) {
    perf_builder data(events_of_level(1));
    data.at(10 * ms).exec(1, "shell");
    for (const auto& [start, name] : {std::pair(20 * ms, "secret"), {40 * ms, "demo"}}) {
        data.at(start).fork(1, 5).at(start + ms).switch_in({5}).exec(5, name).sample({.pid = 5});
        data.at(start + 5 * ms).exit({5});
    }
    folder.write("perf.data", data.file());
    run_here(folder, "oparchive -o stored comm:demo");
    EXPECT_THAT(threads("archive:stored"), ::testing::EndsWith("waits\n5,5,demo,4000000,1000000,0,0,0\n"));
}

TEST_F(waiting_run, has_a_history_in_an_archive_whose_damage_is_an_error) {
    record(3);
    run_here(folder, "oparchive --root . -o stored tgid:1");
    const std::string excerpt = output_of(folder, "cat stored/var/lib/opsift/input-0001");
    // It comes last.
    for (size_t back = 1; back < 100; ++back) {
        std::string bytes = excerpt;
        bytes[bytes.size() - back] ^= '\x80';
        folder.write("damaged.data", bytes);
        try {
            EXPECT_THAT(report("--threads damaged.data"), HasSubstr("blocked"));
        } catch (const std::exception& problem) {
            EXPECT_THAT(problem.what(), HasSubstr("damaged.data")) << back;
        }
    }
}

TEST_F(waiting_run, is_not_charged_to_the_c_library_inside_a_static_program) {
    const test_program linked{folder, "linked",
                              "void __lll_lock_wait(void) {}\nint main(void) { return 0; }\n",
                              "-O0 -g -fPIE -pie"};
    perf_builder data(events_of_level(2));
    const perf_sample wait{.ip = program_base + linked.offset_of("__lll_lock_wait"),
                           .callers = {program_base + linked.offset_of("main") + 1}};
    data.at(10 * ms).exec(1, "linked").map({.start = program_base, .path = "/linked"}).switch_sample(wait);
    data.at(11 * ms).switch_out({}).at(61 * ms).switch_in({});
    folder.write("perf.data", data.file());
    EXPECT_THAT(report("--overview"), HasSubstr("(blocked) in main\n"));
    EXPECT_THAT(run_here(folder, "opannotate -s --root . --charge-caller event:off-cpu").out,
                ContainsRegex("50\\.0 100\\.000 +:int main"));
}

TEST_F(waiting_run, is_refused_in_an_archive_of_a_part_without_its_history) {
    record(1);
    run_here(folder, "oparchive --root . -o stored tgid:1");
    output_of(folder, "sed -i /^length/d stored/var/lib/opsift-totals/*");
    EXPECT_THAT(archived("-l"), HasSubstr("work"));
    EXPECT_THAT(run(folder, "opreport archive:stored event:wall").err,
                HasSubstr("archive the recording again"));
}

TEST_F(waiting_run, has_its_cause_first_in_the_overview) {
    record(3);
    EXPECT_THAT(
        report("--overview"),
        AllOf(HasSubstr("4 samples of cpu-clock"),
              HasSubstr(
                  "The run mostly waited: 71% of the critical path (100.0 ms)\n 70.0%  (blocked) in nap\n"),
              ContainsRegex("Next\n  opreport --tree[^\n]* event:critical-path"),
              Not(HasSubstr("perf record -e"))));
    EXPECT_THAT(report("--overview --format=json"), HasSubstr("\"waits_ns\":71000000"));
}

TEST_F(waiting_run, gets_the_next_recipe_from_the_overview) {
    for (const int level : {0, 1, 2}) {
        record(level);
        const std::string text = report("--overview");
        EXPECT_THAT(text, HasSubstr(std::string(recipe_for(static_cast<wait_level>(level + 1)))));
        EXPECT_EQ(text.find("The run mostly waited") != std::string::npos, level > 0) << text;
    }
}

TEST_F(waiting_run, has_its_waits_named_in_an_overview_without_stacks) {
    perf_builder data({{.fields = usual_fields & ~with_chain, .period = ms, .records_switches = true}});
    data.at(1000 * ms).exec(1, "demo").map({.start = program_base, .path = "/demo"}).sample(in("work"));
    data.at(1010 * ms).switch_out({}).at(1090 * ms).switch_in({}).at(1100 * ms).exit({});
    folder.write("perf.data", data.file());
    EXPECT_THAT(report("--overview"), HasSubstr("(100.0 ms)\n 80.0%  (blocked)\n"));
}

TEST_F(waiting_run, has_no_doubt_of_waits_that_are_few) {
    record(3);
    EXPECT_THAT(report("--overview event:off-cpu"), Not(HasSubstr("too few")));
    EXPECT_THAT(report("--overview event:wall tid:1"), HasSubstr("too few samples (3)"));
}

} // namespace
} // namespace opsift::testing
