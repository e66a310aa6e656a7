// opreport --baseline, and sums of many inputs.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// Checks r.json against the schema, and its rows against r.csv.
constexpr std::string_view comparison_checker = R"(
import csv, json, sys, jsonschema
report = json.load(open("r.json"))
jsonschema.Draft202012Validator(json.load(open(sys.argv[1]))).validate(report)
table = list(csv.DictReader(open("r.csv")))
assert len(table) == len(report["rows"]) == 5 and report["fails_gate"]
for row, line in zip(report["rows"], table):
    assert all(value == (line[key] if isinstance(value, str) else json.loads(line[key])) for key, value in row.items())
    assert (row["verdict"] == "same") == (row["low"] <= 0 <= row["high"])
)";

class comparing : public demo_session {
protected:
    // In a run, `slow` goes from 1000 to 1500, `added` comes with 300 and `dropped` goes with 200.
    comparing() {
        for (int run = 1; run <= 5; ++run) {
            folder.write(
                fmt::format("old-{}", run),
                fmt::format("main;step;slow {}\nmain;noisy {}\nmain;dropped 200\n", 997 + run, 8700 + run));
            folder.write(
                fmt::format("new-{}", run),
                fmt::format("main;step;slow {}\nmain;noisy {}\nmain;added 300\n", 1497 + run, 8710 + run));
        }
    }

    // Image, symbol, baseline, candidate and verdict.
    std::string verdicts(const std::string& words) const {
        return opreport(words + " --format=csv | tail -n +2 | cut -d, -f2-5,9");
    }

    // `count` samples in `symbol`, called from main.
    void add_samples(perf_builder& data, const test_program& program, const char* symbol, size_t count,
                     u32 event = 0) const {
        constexpr u64 base = 0x400000;
        data.exec(7, "demo").map({.pid = 7, .start = base, .path = program.path()});
        data.sample({.pid = 7,
                     .ip = base + program.offset_of(symbol) + count % program.size_of(symbol),
                     .callers = {base + program.offset_of("main") + 1 + count % program.size_of("main")},
                     .event = event},
                    count);
    }

    void record(const std::string& name, const perf_event& counted, size_t hot, size_t cold) const {
        perf_builder data({counted});
        add_samples(data, app, "hot", hot);
        add_samples(data, app, "cold", cold);
        folder.write(name, data.file());
    }

    const std::string sides = "--baseline=old-{1..5} --input=new-{1..5} ";
};

TEST_F(comparing, fractional_weights_print_without_rounding_noise) {
    folder.write("low", "main;f 0.1\n");
    folder.write("high-1", "main;f 0.2\n");
    folder.write("high-2", "main;f 0.2\n");
    EXPECT_THAT(verdicts("--baseline={low,high-1,high-2} --input=high-1"), HasSubstr(",f,0.1667,0.2,"));
}

TEST_F(comparing, lists_absolute_changes_with_the_largest_first) {
    EXPECT_EQ(verdicts(sides), ",(total),9903,10513,slower\n"
                               "[unknown],slow,1000,1500,slower\n"
                               "[unknown],added,0,300,new\n"
                               "[unknown],dropped,200,0,gone\n"
                               "[unknown],noisy,8703,8713,same\n");
    EXPECT_THAT(verdicts("--baseline=new-{1..5} --input=old-{1..5}"), HasSubstr("slow,1500,1000,faster\n"));
    EXPECT_EQ(verdicts(sides + "-e noisy -t 20"), ",(total),1200,1800,slower\n"
                                                  "[unknown],slow,1000,1500,slower\n"
                                                  "[unknown],added,0,300,new\n");
    EXPECT_THAT(opreport(sides), ContainsRegex("\nslower +1000 +1500 +\\+500 +\\+50.0% .* slow\n"));
    EXPECT_THAT(opreport(sides), Not(HasSubstr("one run")));
    EXPECT_THAT(opreport("--baseline old-1 new-1"),
                HasSubstr("one run a side the noise between runs is unknown"));
}

TEST_F(comparing, inclusive_costs_count_a_stack_once_for_all_parts_of_a_function) {
    EXPECT_THAT(verdicts(sides + "--inclusive"), HasSubstr("step,1000,1500,slower\n"));
    folder.write("parts", "main;f;f.part.0;f;f.cold 400\n");
    folder.write("whole", "main;f.isra.0 400\n");
    EXPECT_EQ(verdicts("--baseline whole parts --inclusive"),
              ",(total),400,400,same\n[unknown],f,400,400,same\n[unknown],main,400,400,same\n");
}

TEST_F(comparing, the_gate_goes_by_the_baselines_total_in_every_format) {
    // The total grows by 6.16%.
    const std::pair<const char*, int> gates[] = {
        {"--fail-above=6.1", 3}, {"--fail-above=6.2%", 0}, {"", 0}, {"--fail-above=0 -t 100", 3}};
    for (const auto& [gate, status] : gates)
        for (const char* format : {"text", "markdown", "csv", "json", "html"}) {
            const outcome result =
                run(folder, fmt::format("opreport {} {} --format={}", sides, gate, format));
            EXPECT_EQ(result.status, status) << gate << ' ' << format << result.err;
            EXPECT_THAT(result.out, HasSubstr("added")) << gate << ' ' << format;
        }
    // A function fails it even if the total is made up for elsewhere; noise and gains never do.
    folder.write("moved", "slow 2000\nnoisy 7701\ndropped 200\n");
    EXPECT_EQ(run(folder, "opreport --baseline old-1 moved --fail-above=5").status, 3);
    EXPECT_EQ(run(folder, "opreport --baseline old-1 old-5 --fail-above=0").status, 0);
    EXPECT_EQ(run(folder, "opreport --baseline new-1 old-1 --fail-above=3").status, 0);
}

TEST_F(comparing, rates_folders_and_formats_do_not_keep_runs_apart) {
    record("fine.data", {.period = 1000}, 800, 200);
    const test_program moved(folder, "v2/demo",
                             "int main(void) { return 0; }\nvoid cold(void) {}\nvoid hot(void) {}\n");
    perf_builder data({{.name = "cpu-clock/period=4000/", .period = 4000}});
    add_samples(data, moved, "hot", 200);
    add_samples(data, moved, "cold", 150);
    folder.write("coarse.data", data.file());
    opreport("--format=pprof -o fine.pb.gz fine.data");
    for (const std::string baseline : {"fine.data", "fine.pb.gz"})
        EXPECT_EQ(verdicts("coarse.data --baseline " + baseline), ",(total),1000000,1400000,same\n"
                                                                  "demo,cold,200000,600000,slower\n"
                                                                  "demo,hot,800000,800000,same\n");
    expect_refusal("--baseline fine.data coarse.data --weight=samples", "period 1000 in one and period 4000");
}

TEST_F(comparing, programs_and_libraries_pair_under_other_names) {
    const auto write = [&](const std::string& name, const std::string& program,
                           const std::string& library_name, const char* helper) {
        folder.write(name, fmt::format("{0} 1 1.0: 500 page-faults: 10 work (/bin/{0})\n"
                                       "{0} 1 1.0: 200 page-faults: 10 deflate (/lib/{1})\n"
                                       "{0} 1 1.0: 100 page-faults: 10 {2} (/lib/{2}.so)\n",
                                       program, library_name, helper));
    };
    write("before", "bench-old", "libz.so.1.2", "one");
    write("after", "bench-new", "libz.so.1.3", "two");
    EXPECT_EQ(verdicts("--baseline before after"), "one.so,one,100,0,same\n"
                                                   "two.so,two,0,100,same\n"
                                                   ",(total),800,800,same\n"
                                                   "bench-new,work,500,500,same\n"
                                                   "libz.so.1.3,deflate,200,200,same\n");
    EXPECT_THAT(opreport("--baseline before after"),
                HasSubstr("The baseline's bench-old is compared with bench-new."));
}

TEST_F(comparing, a_run_that_waits_longer_is_pointed_out) {
    for (const auto& [name, end] : {std::pair("quick", "1.27"), {"again", "1.28"}, {"sleepy", "2.31"}})
        folder.write(
            name,
            fmt::format("p 1 1.0: 1000 cpu-clock: 10 f (/a)\np 1 {}: 1000 cpu-clock: 10 f (/a)\n", end));
    for (const std::string format : {"text", "markdown", "json", "html"}) {
        const std::string report = opreport("--baseline quick sleepy --fail-above=2 --format=" + format);
        EXPECT_THAT(report, HasSubstr("This is a comparison of CPU time"));
        EXPECT_THAT(report, HasSubstr("270 ms in the baseline, 1.31 s in the candidate"));
        EXPECT_THAT(report, HasSubstr("The elapsed time is clearly longer, by 1.04 s"));
    }
    EXPECT_THAT(opreport("--baseline quick again"), Not(HasSubstr("clearly")));
    EXPECT_THAT(opreport(sides), Not(ContainsRegex("CPU time|Elapsed")));
}

TEST_F(comparing, a_session_is_one_run_whatever_its_threads) {
    add_usual_samples({.tgid = 7, .tid = 7});
    add_usual_samples({.tgid = 7, .tid = 8});
    session_builder(folder, "old")
        .add({.app = app.path(), .count = 500, .entries = {{app.offset_of("hot"), 240}}});
    EXPECT_THAT(verdicts("--baseline old --input oprofile_data"),
                ::testing::AllOf(HasSubstr("demo,hot,120000,120000,same\n"),
                                 HasSubstr("libmix.so,mix,0,60000,new\n")));
    expect_refusal("--baseline old --input oprofile_data --inclusive", "--inclusive needs call stacks");
}

TEST_F(comparing, a_stored_session_keeps_its_unit_masks_apart) {
    add_usual_samples({.mask = 1});
    add_usual_samples({.mask = 2});
    opreport("--format=pprof -o stored");
    EXPECT_THAT(opreport("--baseline stored --input oprofile_data"),
                ContainsRegex("CYCLES .unit mask 1.: 3 same.*CYCLES .unit mask 2.: 3 same"));
}

TEST_F(comparing, what_cannot_be_compared_is_refused_with_the_reason) {
    record("clock.data", {}, 5, 5);
    record("frequency.data", {.is_frequency = true}, 5, 5);
    perf_builder both({{}, {.name = "page-faults", .config = 2}});
    add_samples(both, app, "hot", 5);
    add_samples(both, app, "hot", 5, 1);
    folder.write("both.data", both.file());
    folder.write("no-periods", "demo 7 1.000001: cpu-clock:  401000 hot (/bin/demo)\n");
    const std::pair<const char*, const char*> refusals[] = {
        {"--baseline old-1 clock.data", "events differ: clock.data has cpu-clock, and old-1 has samples"},
        {"--baseline clock.data both.data", "Choose those that all have with event:NAME"},
        {"--baseline no-periods clock.data", "no-periods does not say how much time"},
        {"--baseline no-periods frequency.data", "no-periods does not say how much time"},
        {"--baseline old-* --input new-*", "is old-2 a run of the baseline or of the candidate?"},
        {"--baseline absent new-1 --fail-above=1", "absent"},
        {"--baseline old-1 new-1 --fail-above=much", "give a percentage"},
        {"--baseline old-1 new-1 --fail-above=-1", "give a percentage"},
        {"--baseline old-1 new-1 --format=folded", "incompatible with --baseline"},
        {"--baseline old-1 new-1 -i solw --fail-above=1", "no symbol of any run is left"},
        {"--baseline old-1 new-1 -c", "incompatible with --baseline"},
        {"--baseline old-1 new-1 --label verdict=x", "name of a column"},
        {"--baseline - --input -", "only once"},
        {"new-1 --fail-above=1", "--baseline"},
        {"new-1 --format=markdown", "--baseline"},
    };
    for (const auto& [words, reason] : refusals)
        expect_refusal(words, reason);
    EXPECT_THAT(verdicts("--baseline clock.data both.data event:cpu-clock"),
                HasSubstr("demo,hot,5000,5000,same"));
    EXPECT_THAT(verdicts("--baseline both.data both.data"), ContainsRegex("total.*hot.*total.*hot"));
}

TEST_F(comparing, json_follows_its_schema_and_has_the_rows_of_csv) {
    folder.write("check.py", comparison_checker);
    for (const char* format : {"json", "csv"})
        run(folder,
            fmt::format("opreport {0} --fail-above=1 --label a=b --format={1} -o r.{1}", sides, format));
    // Debian's jsonschema is for its own Python, which need not be the first on PATH.
    const outcome result =
        run(folder, "PATH=/usr/bin:$PATH python3 check.py '" + source_dir() + "/doc/comparison.schema.json'");
    EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(comparing, names_stay_text) {
    folder.write("odd", "=cmd|`x`,\"</script>@all 5000\n");
    EXPECT_THAT(opreport("--baseline old-1 odd --format=markdown"),
                HasSubstr("| `` =cmd\\|`x`,\"</script>@all `` |"));
    EXPECT_THAT(opreport("--baseline old-1 odd --format=csv"),
                HasSubstr(",\"'=cmd|`x`,\"\"</script>@all\","));
    EXPECT_THAT(opreport("--baseline old-1 odd --format=html"), HasSubstr("\\u003c/script>@all"));
}

// A sum is merged by symbol as it is read, and a single input never is.
TEST_F(comparing, many_inputs_report_like_one_that_has_all_their_samples) {
    perf_builder whole;
    for (size_t host = 1; host <= 40; ++host) {
        perf_builder part;
        for (perf_builder* data : {&whole, &part}) {
            add_samples(*data, app, "hot", 2 * host);
            add_samples(*data, app, "cold", host);
            data->sample({.pid = 7, .ip = 0x10 * host, .callers = {0x7000 + host}});
        }
        folder.write(fmt::format("host-{}", host), part.file());
    }
    folder.write("whole", whole.file());
    for (const std::string report :
         {"-n", "-nlw", "-nc", "-ndg", "-n --inclusive", "-n --focus=cold", "--format=folded"})
        for (const std::string jobs : {" --jobs=1", " --jobs=7", " --jobs=30"})
            EXPECT_EQ(opreport(report + jobs + " host-*"), opreport(report + " whole")) << report << jobs;
    for (const std::string format : {"json --inclusive", "html", "pprof"})
        EXPECT_EQ(opreport("--jobs=1 host-* --format=" + format),
                  opreport("--jobs=7 host-* --format=" + format));

    // One frame for main and one for unknown code, not one for each return address.
    EXPECT_THAT(run(folder, "opreport --verbose=all --inclusive host-*").err, HasSubstr("with 2 frames"));
    folder.write("host-17", "PERFILE2");
    folder.write("host-3", "");
    expect_refusal("--jobs=7 --input=host-{1..40}", "host-3: the file is empty");
}

} // namespace
} // namespace opsift::testing
