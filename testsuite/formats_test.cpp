// The formats for other programs: JSON, pprof and callgrind, and the labels that go with them.
#include "libutil++/formatting.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// Two programs, three threads and two events, one of them with a period that varies.
constexpr std::string_view script = "app 7/7 [000] 1.1: 5 cycles:\n"
                                    "\t10 _Z3fibi (/bin/app)\n  fib.c:3\n"
                                    "\t14 _Z3fibi (/bin/app)\n  fib.c:4\n"
                                    "\t20 main (/bin/app)\n  main.c:9\n\n"
                                    "app 7/8 [001] 1.2: 30 cycles:\n"
                                    "\t30 [unknown] (/lib/libc.so.6)\n"
                                    "\t14 _Z3fibi (/bin/app)\n  fib.c:4\n"
                                    "\t20 main (/bin/app)\n  main.c:9\n\n"
                                    "sh 9/9 [000] 1.3: 200 cycles:\n"
                                    "\tffffffff81000000 \"odd\\name (/proc/kallsyms)\n"
                                    "\t0 [unknown] ([unknown])\n\n"
                                    "app 7/7 [000] 1.4: 1 page-faults:\n"
                                    "\t20 main (/bin/app)\n  main.c:9\n\n";

// Checks r.json against the schema, and its rows against r.csv.
constexpr std::string_view json_checker = R"(
import csv, json, sys, jsonschema
report = json.load(open("r.json"))
jsonschema.Draft202012Validator(json.load(open(sys.argv[1]))).validate(report)
rows = [{key: "" if value is None else str(value) for key, value in row.items()} for row in report["rows"]]
assert rows and rows == list(csv.DictReader(open("r.csv"))), rows
)";

class formats : public ::testing::Test {
protected:
    formats() { folder.write("p", script); }

    std::string shell(const std::string& command) const { return output_of(folder, command); }

    // The value of a Python expression in `d`, the JSON report.
    std::string from_json(const std::string& options, const std::string& expression) const {
        return shell("opreport --format=json " + options +
                     " | python3 -c 'import json, sys; d = json.load(sys.stdin); print(" + expression + ")'");
    }

    // In it, main calls hot, which also has samples under a second unit mask.
    void record_session() const {
        const test_program demo(folder, "demo", "void hot(void) {\n}\nint main(void) { hot(); }\n");
        const session_builder session(folder);
        const u64 hot = demo.offset_of("hot");
        session.add({.app = demo.path(), .entries = {{hot, 30}}});
        session.add({.app = demo.path(), .mask = 2, .entries = {{hot, 4}}});
        session.add({.app = demo.path(),
                     .callee = demo.path(),
                     .entries = {{arc_key(demo.offset_of("main"), hot), 25}}});
    }

    scratch folder;
};

TEST_F(formats, json_follows_its_schema_and_has_the_rows_of_csv) {
    record_session();
    folder.write("check.py", json_checker);
    for (const std::string options :
         {"--input p", "--input p --inclusive -dg --separate=tid,cpu,comm --label a=b", "-lg",
          "-l --merge=unitmask", "-l '{' input:p '}' '{' input:p '}'"})
        // Debian's jsonschema is for its own Python, which need not be the first on PATH.
        shell(fmt::format("opreport --format=csv -o r.csv {0} && opreport --format=json -o r.json {0} && "
                          "PATH=/usr/bin:$PATH python3 check.py '{1}/doc/report.schema.json'",
                          options, source_dir()));
}

TEST_F(formats, json_has_totals_and_arcs) {
    EXPECT_EQ(from_json("--input p",
                        R"([(e["event"], e["weight"], e["samples"], e["period"]) for e in d["events"]])"),
              "[('cycles', 'period', 3, 235), ('page-faults', 'samples', 1, 1)]\n");
    EXPECT_EQ(from_json("--input p event:cycles --separate=tid -t 100",
                        R"([(c["tid"], c["period"]) for c in d["classes"]])"),
              "[(7, 5), (8, 30), (9, 200)]\n");
    EXPECT_EQ(from_json("--input p tgid:7 -cr",
                        R"(sorted((a["caller"], a["callee"], a["period"]) for a in d["arcs"]))"),
              "[('fib(int)', '(no symbols)', 30), ('fib(int)', 'fib(int)', 5), ('main', 'fib(int)', 35)]\n");
    EXPECT_EQ(from_json("--input p event:cycles -cr", R"(len(d["rows"]))"), "3\n");
}

TEST_F(formats, json_is_valid_whatever_the_names) {
    folder.write("p", "a\xff\x01\"\\b 18446744073709551615\n");
    EXPECT_EQ(from_json("--input p -l", R"(ascii(d["rows"][0]["symbol"]), d["rows"][0]["samples"])"),
              "'a\\ufffd\\ufffd\"\\\\b' 18446744073709551615\n");
    EXPECT_THAT(run(folder, "opreport --input p --format=pprof -o out").err, HasSubstr("too large"));
    EXPECT_EQ(shell("ls"), "p\n");
}

TEST_F(formats, labels_become_columns) {
    EXPECT_EQ(shell("opreport --input p event:page-faults --format=csv --label 'a b=1,2' --label c==d | cut "
                    "-d, -f17-"),
              "a b,c\n\"1,2\",'=d\n");
    for (const std::string label : {"host", "=x", "samples=1"})
        EXPECT_THAT(run(folder, "opreport --input p --format=csv --label " + label).err,
                    HasSubstr("--label " + label));
}

TEST_F(formats, pprof_reads_back_as_the_same_profile) {
    const std::string axes = " --separate=tgid,tid,cpu,comm ";
    shell("opreport --input p --format=pprof -o p.gz" + axes + "&& gzip -t p.gz");
    for (const std::string& options : {"--format=csv --inclusive -dg" + axes + "| cut -d, -f1,3-",
                                       std::string("--format=folded event:cycles")})
        EXPECT_EQ(shell("opreport --input p.gz " + options), shell("opreport --input p " + options));
}

TEST_F(formats, pprof_of_a_session_needs_no_binary_and_has_no_arcs) {
    record_session();
    shell("opreport --format=pprof -o p.gz && rm demo");
    EXPECT_EQ(shell("opreport p.gz -lg --format=csv | cut -d, -f1,10,13-15"),
              "event,symbol,line,samples,period\n"
              "CYCLES:1000:0,hot,1,30,30000\n"
              "CYCLES:1000:2,hot,1,4,4000\n");
}

TEST_F(formats, pprof_keeps_symbols_of_one_name_apart_and_their_mangled_names) {
    folder.write("other.c", "static void twin(void) {}\nvoid (*keep)(void) = twin;\n");
    const test_program demo(folder, "demo",
                            "static void twin(void) {}\nvoid _Z1fi(void) {}\nint main(void) { twin(); }\n",
                            "-O0 " + folder / "other.c");
    test_samples samples{.app = demo.path()};
    for (u64 offset = demo.offset_of("main") - 48; offset <= demo.offset_of("main"); ++offset)
        samples.entries.push_back({offset, 1});
    session_builder(folder).add(samples);
    shell("opreport --format=pprof --demangle=short -o p.gz");
    const std::string rows = " -l --format=csv | cut -d, -f10,11,14";
    EXPECT_EQ(shell("opreport -l | grep -c twin"), "2\n");
    for (const std::string mode : {"none", "normal"})
        EXPECT_EQ(shell(fmt::format("opreport p.gz --demangle={}{}", mode, rows)),
                  shell(fmt::format("opreport --demangle={}{}", mode, rows)));
}

TEST_F(formats, options_that_a_format_cannot_use_draw_a_warning_if_typed) {
    EXPECT_THAT(run(folder, "opreport --input p --label a=b").err,
                HasSubstr("--label has no effect on text"));
    EXPECT_THAT(run(folder, "opreport --input p --format=callgrind -t 5").err,
                HasSubstr("--threshold has no"));
    folder.write("c", "threshold = 5\n");
    EXPECT_EQ(shell("opreport --input p --format=callgrind --config c 2>&1 >out"), "");
}

TEST_F(formats, large_outputs_are_the_same_for_any_number_of_threads) {
    std::string stacks;
    for (int at = 0; at < 20000; ++at)
        stacks += "main;f" + std::to_string(at % 97) + ";g" + std::to_string(at) + " 1\n";
    folder.write("p", stacks);
    for (const std::string options :
         {"--format=pprof", "--format=callgrind", "--format=json -c", "--format=html"})
        EXPECT_EQ(shell(fmt::format(
                      "opreport --input p --jobs 1 {0} >one && opreport --input p --jobs 5 {0} >five && "
                      "test -s one && cmp one five && echo same",
                      options)),
                  "same\n");
    EXPECT_EQ(shell("opreport --input p --format=pprof | opreport --input - --format=folded"),
              shell("LC_ALL=C sort p"));
}

TEST_F(formats, pprof_is_not_written_to_a_terminal) {
    const outcome result = run(
        folder,
        R"(python3 -c 'import pty; pty.spawn(["opreport", "--input", "p", "--format=pprof"])' </dev/null)");
    EXPECT_THAT(result.out, HasSubstr("not written to a terminal"));
}

TEST_F(formats, callgrind_has_lines_and_charges_recursion_once) {
    const std::string text = shell("opreport --input p tgid:7 --format=callgrind");
    EXPECT_THAT(text, HasSubstr("positions: line\nevents: cycles page-faults\nsummary: 35 1\n"));
    EXPECT_THAT(text, HasSubstr("fl=(3) fib.c\nfn=(4) fib(int)\n3 5\n"
                                "cob=(3)\ncfi=(1)\ncfn=(3)\ncalls=1 0\n4 30\n"   // into libc
                                "cob=(2)\ncfi=(3)\ncfn=(4)\ncalls=1 4\n4 0\n")); // itself
    EXPECT_THAT(text, HasSubstr("fn=(2)\n9 0 1\ncob=(2)\ncfi=(3)\ncfn=(4)\ncalls=2 4\n9 35\n"));
}

TEST_F(formats, callgrind_has_the_arcs_of_a_session) {
    record_session();
    const std::string text = shell("opreport --format=callgrind");
    EXPECT_THAT(text, HasSubstr("events: CYCLES_1000_0 CYCLES_1000_2\nsummary: 30 4\n"));
    EXPECT_THAT(text, HasSubstr(" hot\n1 30 4\n"));
    EXPECT_THAT(text, HasSubstr("calls=25 1\n3 25\n"));
}

// What the page does in a browser is tested in testsuite/browser.
TEST_F(formats, html_holds_source_lines_from_under_the_root_and_no_markup_from_names) {
    folder.write("p", "app 7 1.1: 1 cycles: 10 </script><b> (/bin/app)\n  /src/a.c:4\n");
    folder.write("root/src/a.c", "one\ntwo\nthree\n<!--four\n");
    const std::string page = shell("opreport --input p --root root --format=html");
    EXPECT_THAT(page, HasSubstr(R"("text":{"2":"two","3":"three","4":"\u003c!--four"})"));
    EXPECT_THAT(page, HasSubstr(R"(\u003c/script>\u003cb>)"));
    EXPECT_THAT(page, Not(HasSubstr("<b>")));
}

} // namespace
} // namespace opsift::testing
