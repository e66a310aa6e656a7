// opreport --overview, and the note that says its doubts after other reports.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <span>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr u64 app_base = 0x550000000000;
constexpr u64 millisecond = 1'000'000;

// The cells of one section of the CSV, a row a line. They count from 1, and none has a comma.
std::string section(const scratch& folder, const std::string& words, std::string_view name,
                    const char* cells) {
    return output_of(folder,
                     fmt::format("opreport --overview --format=csv {} | sed -n '/^{},/p' | cut -d, -f{}",
                                 words, name, cells));
}

std::string repeated(const std::string& text, size_t times) {
    std::string all;
    while (times-- > 0)
        all += text;
    return all;
}

class first_look : public ::testing::Test {
protected:
    first_look() { data.exec(1, "demo").map({.start = app_base, .path = "/demo"}); }

    u64 at(std::string_view symbol) const { return app_base + app.offset_of(symbol); }

    // From the sampled function outwards.
    void sample(std::initializer_list<const char*> stack, size_t times, i32 tid = 1) {
        perf_sample taken{.ip = at(*stack.begin()), .tid = tid};
        for (const char* caller : std::span(stack).subspan(1))
            taken.callers.push_back(at(caller) + 1);
        data.sample(taken, times);
    }

    std::string cells(std::string_view name, const char* which, const std::string& words = "") const {
        folder.write("perf.data", data.file());
        return section(folder, "--root . " + words, name, which);
    }

    std::string on_terminal(const std::string& words) const {
        folder.write("perf.data", data.file());
        return output_of(folder, "PAGER= python3 -c 'import pty; pty.spawn(\"opreport --root . " + words +
                                     "\".split())' </dev/null");
    }

    const scratch folder;
    const test_program app{folder, "demo",
                           "void hot(void) {}\nvoid cold(void) {}\nvoid work(void) {}\n"
                           "int main(void) { return 0; }\n",
                           "-O0 -g -fPIE -pie"};
    perf_builder data{{{.period = millisecond}}};
};

TEST_F(first_look, lists_threads_functions_paths_and_lines_and_has_no_doubt_of_a_good_recording) {
    data.thread(1, 2).rename(1, 2, "helper");
    sample({"hot", "work", "work", "main"}, 300);
    sample({"hot", "work", "main"}, 300, 2);
    sample({"cold", "main"}, 400);
    EXPECT_EQ(cells("doubts", "2"), "");
    EXPECT_EQ(cells("threads", "2,3,7"), "demo,70,1\nhelper,30,2\n");
    EXPECT_EQ(cells("self", "2,3"), "hot,60\ncold,40\n");
    EXPECT_EQ(cells("inclusive", "2,3"), "main,100\nhot,60\nwork,60\ncold,40\n");
    EXPECT_EQ(cells("paths", "2,4"), "main;work;hot,600\nmain;cold,400\n");
    EXPECT_EQ(cells("lines", "2,4,8", "--source-dirs=" + folder.path()),
              "hot,600,void hot(void) {}\ncold,400,void cold(void) {}\n");
    EXPECT_EQ(cells("lines", "2,8", "--no-source --source-dirs=" + folder.path()), "hot,\ncold,\n");
    EXPECT_EQ(cells("threads", "2,3", "--focus=work"), "demo,50\nhelper,50\n");
    EXPECT_EQ(cells("lines", "2,4", "--hide=hot"), "work,600\ncold,400\n");
    EXPECT_THAT(output_of(folder, "opreport --overview --root ."),
                AllOf(HasSubstr("No doubts: 100% of the samples have a name; 100% of the stacks are whole"),
                      HasSubstr("60.0%  main > work > hot\n"), HasSubstr("--function='^hot$' --root=.")));
    EXPECT_THAT(on_terminal("--inclusive"), Not(HasSubstr("note:")));
    EXPECT_THAT(on_terminal(""), HasSubstr("opreport --overview --root=."));
}

TEST_F(first_look, counts_busy_cpus_without_the_idle_task) {
    for (u64 tick = 0; tick < 1000; ++tick) {
        data.at((1000 + tick) * millisecond).sample({.ip = at("hot")}, tick < 500 ? 3 : 1);
        data.sample({.pid = 0, .ip = at("hot")});
    }
    EXPECT_NEAR(std::stod(cells("recording,busy_cpus", "3")), 2, 0.01);
    EXPECT_NEAR(std::stod(cells("recording,busy_cpus", "3", "--time=0-0.25")), 3, 0.02);
}

TEST_F(first_look, doubts_stacks_that_lack_callers_which_others_have) {
    sample({"hot", "work", "main"}, 200);
    sample({"hot", "work"}, 300);
    sample({"cold"}, 500);
    EXPECT_EQ(cells("doubts", "2,3"), "broken_stacks,80\n");
    EXPECT_THAT(on_terminal("--inclusive"),
                AllOf(HasSubstr("note: 80% of the stacks are broken"), HasSubstr("--call-graph dwarf")));
    EXPECT_EQ(run(folder, "opreport --root . --inclusive").err, "");
    EXPECT_THAT(on_terminal("-l"), Not(HasSubstr("note:")));
}

TEST_F(first_look, trusts_threads_that_start_in_a_way_of_their_own) {
    sample({"hot", "work"}, 1000);
    EXPECT_EQ(cells("doubts", "2"), "");
}

TEST_F(first_look, doubts_stacks_that_end_at_the_kernels_limit) {
    sample({"hot", "main"}, 750);
    data.sample({.ip = at("hot"), .callers = std::vector<u64>(126, at("work") + 1)}, 250);
    EXPECT_EQ(cells("doubts", "2,3"), "cut_stacks,25\n");
}

TEST_F(first_look, doubts_lost_samples_too_few_and_unnamed_code) {
    data.map({.start = 0x7000000, .path = "//anon"});
    sample({"hot", "main"}, 75);
    data.sample({.ip = 0x7000000, .callers = {at("main") + 1}}, 25);
    data.record(2, 0, data.writer().put(100).put(25).str());
    EXPECT_EQ(cells("doubts", "2,3"), "lost_samples,20\nfew_samples,9.8\nunnamed_code,25\n");
}

TEST_F(first_look, json_obeys_its_schema) {
    sample({"hot", "main"}, 5);
    data.thread(1, 2).sample({.ip = 1, .tid = 2}, 5);
    folder.write("perf.data", data.file());
    output_of(folder, "opreport --overview --root . --format=json >o.json");
    folder.write("check.py",
                 "import json, jsonschema, sys\n"
                 "jsonschema.validate(json.load(open('o.json')), json.load(open(sys.argv[1])))\n");
    const outcome checked =
        run(folder, "PATH=/usr/bin:$PATH python3 check.py '" + source_dir() + "/doc/overview.schema.json'");
    EXPECT_EQ(checked.status, 0) << checked.err;
}

using overview_of_session = demo_session;

TEST_F(overview_of_session, has_its_threads_and_functions) {
    add_usual_samples({.tgid = 7, .tid = 7});
    add_usual_samples({.tgid = 7, .tid = 8});
    add_usual_arcs({.tgid = 7, .tid = 8});
    EXPECT_EQ(section(folder, "", "threads", "2,3,7"), "demo,50,7\ndemo,50,8\n");
    EXPECT_EQ(section(folder, "", "self", "2,4"), "hot,120\nmix,60\ncold,20\n");
    EXPECT_EQ(section(folder, "", "inclusive", "2"), "");
}

TEST(overview_of_text, gives_the_ratios_of_the_events_that_were_recorded) {
    const scratch folder;
    folder.write("s.txt",
                 repeated("p 1/1 1.0: 1000 cycles:u: 1 f (/p)\np 1/1 1.0: 2000 instructions:u: 1 f (/p)\n"
                          "p 1/1 1.0: 400 branches:u: 1 f (/p)\np 1/1 1.0: 20 branch-misses:u: 1 f (/p)\n",
                          400));
    EXPECT_THAT(output_of(folder, "opreport --overview s.txt"),
                AllOf(HasSubstr("400 samples of cycles:u"),
                      HasSubstr("2.00 instructions per cycle (1.74 to 2.30)"),
                      HasSubstr("5.0% of branches miss"), Not(HasSubstr("cache"))));
}

TEST(overview_of_text, passes_over_functions_that_only_call_on) {
    const scratch folder;
    folder.write("p.folded", "main;a;b;c;d;e;f;g;work;x 50\nmain;a;b;c;d;e;f;g;work;y 30\nmain;z 20\n");
    EXPECT_EQ(section(folder, "p.folded", "inclusive", "2,3"), "main,100\nwork,80\nx,50\ny,30\nz,20\n");
}

TEST(overview_of_text, charges_the_standard_library_to_its_caller_and_shortens_the_names_of_java) {
    const scratch folder;
    folder.write("p.folded", "long W.work(int);int java.lang.String.compareTo(java.lang.Object) 9\n");
    EXPECT_THAT(
        output_of(folder, "opreport --overview p.folded"),
        AllOf(HasSubstr("W.work > java.lang.String.compareTo\n"), HasSubstr(R"(--function=' W\.work\(')")));
}

TEST(overview_of_text, fits_a_screen_and_6000_bytes_whatever_the_names) {
    const scratch folder;
    for (const std::string letter : {"x", "`", "|", "\xff", "\xcc\x81", "\x1b"}) {
        std::string stacks;
        for (int row = 0; row < 20; ++row) {
            for (int frame = 0; frame < 30; ++frame)
                stacks += fmt::format("{}f{}_{}{}", frame == 0 ? "" : ";", row, frame, repeated(letter, 500));
            stacks += " 7\n";
        }
        folder.write("p.folded", "main;a 1\n" + stacks);
        const std::string text = output_of(folder, "opreport --overview p.folded");
        EXPECT_LE(text.size(), 6000U);
        EXPECT_LE(std::ranges::count(text, '\n'), 28);
        EXPECT_EQ(text.find('\x1b'), std::string::npos);
        EXPECT_LE(output_of(folder, "opreport --overview --format=markdown p.folded").size(), 6000U);
    }
}

TEST(overview_of_text, its_commands_run_as_they_are_pasted) {
    const scratch folder;
    folder.write("it's\n a.folded", "main;it's $(touch bad)[1] 9\nmain;other 1\n");
    const std::string pasted = output_of(
        folder, "opreport --overview --ignore='oth.r|!' ./*.folded | grep '^  opreport' | head -1 | bash");
    EXPECT_THAT(pasted, AllOf(HasSubstr("it's $(touch bad)[1]"), Not(HasSubstr("other"))));
    output_of(folder, "opreport --overview ./*.folded | grep '^  opreport' | bash -e && test ! -e bad");
}

TEST(overview_of_text, says_that_a_filter_matches_nothing_and_that_counts_are_few) {
    const scratch folder;
    folder.write("p.folded", "main;parse 16\n");
    EXPECT_THAT(run(folder, "opreport --overview --hide=prase p.folded").err, HasSubstr("--hide=prase"));
    EXPECT_EQ(section(folder, "p.folded", "doubts", "2,3"), "few_samples,24.5\n");
}

TEST(overview_of_text, refuses_what_it_has_no_place_for) {
    const scratch folder;
    folder.write("p.folded", "main;a 1\n");
    EXPECT_THAT(run(folder, "opreport --overview --format=pprof p.folded").err,
                HasSubstr("use text, markdown, csv or json"));
    for (const std::string option :
         {"--by=tid", "--tree", "-c", "--baseline=p.folded", "-i a", "--separate=tid"})
        EXPECT_THAT(run(folder, "opreport --overview p.folded " + option).err, HasSubstr("--overview"))
            << option;
}

} // namespace
} // namespace opsift::testing
