// Each option against each report: it has an effect, is refused, or draws a warning.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

// Of every option that does not depend on the binaries, this shows the effect.
constexpr std::string_view script = R"(a 1/1 [000] 1.0: 10 cpu-clock:
	10 _Z4leafv (/lib/b)
  /src/b.c:3
	20 main (/bin/a)
  /src/a.c:9

a 1/2 [001] 1.1: 10 cpu-clock:
	12 _Z4leafv (/lib/b)
  /src/b.c:4
	20 main (/bin/a)
  /src/a.c:9

a 1/2 [001] 1.2: 10 cpu-clock:
	21 main (/bin/a)
  /src/a.c:8

c 3/3 [001] 1.3: 70 cpu-clock:
	30 other (/bin/c)
  /src/c.c:1

)";

constexpr const char* reports[] = {"",
                                   "-l",
                                   "-c",
                                   "--tree",
                                   "--breakdown",
                                   "-lX",
                                   "-l --format=csv",
                                   "-l --format=json",
                                   "--format=folded",
                                   "--format=pprof",
                                   "--format=callgrind",
                                   "--format=html",
                                   "--baseline p"};

class option_rules : public demo_session {
protected:
    option_rules() { folder.write("p", script); }

    // XML quotes the command line, and HTML the warnings.
    outcome report(const std::string& words) const {
        return run(folder,
                   "opreport p " + words + R"( | sed 's/ title=.*//; /^<options/d; s/"warnings":[^]]*//')");
    }
};

TEST_F(option_rules, none_is_ignored_in_silence) {
    for (const std::string kind : reports) {
        const outcome plain = report(kind);
        ASSERT_EQ(plain.status, 0) << kind << plain.err;
        EXPECT_EQ(plain.err, "") << kind;
        for (const char* option :
             {"-d", "--inclusive", "-g", "-w", "-a", "-%", "-f", "-n", "-r", "-s symbol", "-t 50", "-D none",
              "--label a=b", "--separate=tid", "--skip-damaged", "-e other"}) {
            const outcome changed = report(kind + ' ' + option);
            const bool is_idle = changed.status == 0 && changed.out == plain.out;
            EXPECT_EQ(is_idle, changed.err.starts_with("warning: "))
                << kind << ' ' << option << ": " << changed.err;
        }
    }
}

TEST_F(option_rules, a_default_applies_where_it_can_and_is_passed_over_elsewhere) {
    for (const std::string line :
         {"debug-info = true", "global-percent = true", "fail-above = 2", "callgraph = true",
          "format = markdown", "inclusive = true", "sort = vma"}) {
        folder.write(".config/opsift/config", line);
        for (const std::string kind : reports) {
            const outcome result = report(kind);
            EXPECT_EQ(result.status, 0) << line << ": " << kind;
            EXPECT_EQ(result.err, "") << line << ": " << kind;
        }
    }
    folder.write(".config/opsift/config",
                 "debug-info = true\nformat = csv\nhide = other\n[gate]\nfail-above = 2\n");
    EXPECT_THAT(opreport("-l p"), HasSubstr(",/src/b.c,"));
    EXPECT_THAT(opreport("-c p"), HasSubstr("linenr info"));
    add_usual_samples();
    EXPECT_THAT(opreport("-l --session-dir oprofile_data"), HasSubstr(",hot,"));
    // A preset was asked for, and a gate must not pass for lack of a baseline.
    expect_refusal("p --preset gate", "--fail-above needs runs");
}

TEST_F(option_rules, a_default_report_gives_way_to_the_one_asked_for) {
    const std::string plain = opreport("--inclusive p") + opreport("-l p");
    folder.write("tree", "tree = true\n");
    folder.write("breakdown", "breakdown = true\n");
    EXPECT_EQ(opreport("--config tree --inclusive p") + opreport("--config breakdown -l p"), plain);
}

TEST_F(option_rules, merging_what_is_not_apart_draws_a_warning) {
    for (const char* idle : {"-l -m cpu", "--tree -m lib", "--baseline p -m tid"})
        EXPECT_THAT(report(idle).err, HasSubstr("--merge has no effect")) << idle;
    for (const char* useful :
         {"-l -m lib", "-l -m all", "-l -m cpu,tgid,unitmask", "-l --separate=tid,cpu -m cpu"})
        EXPECT_EQ(report(useful).err, "") << useful;
}

TEST_F(option_rules, an_axis_that_was_not_recorded_draws_a_warning) {
    folder.write("folded", "main 1\n");
    EXPECT_THAT(run(folder, "opreport -l --separate=tid folded").err, HasSubstr("no effect on threads"));
}

TEST_F(option_rules, words_reach_us_as_they_were_typed) {
    EXPECT_EQ(
        output_of(
            folder,
            "POSIXLY_CORRECT=1 opreport p --label 'k=a!#:+b!_!' --format=csv -l -t 50 | cut -d, -f10,17"),
        "symbol,k\nother,a!#:+b!_!\n");
    expect_refusal("p '--a!b'", "--a!b: unknown option");
}

} // namespace
} // namespace opsift::testing
