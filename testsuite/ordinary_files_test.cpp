// Inputs as people have them lying about: packed, with fractions, mixed with others, or no profile at all.

#include "testsuite/support/run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string refusal_of(const scratch& folder, const std::string& command) {
    const outcome result = run(folder, command);
    EXPECT_EQ(result.status, 1) << command;
    EXPECT_EQ(result.out, "") << command;
    return result.err;
}

TEST(ordinary_files, are_read_packed_from_files_and_pipes) {
    const scratch folder;
    EXPECT_EQ(output_of(folder, "echo 'main;a 5' >p; xz <p >x; zstd -q <p >z;"
                                "cat z z | opreport --format=folded x z --input -"),
              "main;a 20\n");
}

TEST(ordinary_files, that_are_no_profile_are_called_what_they_are) {
    const scratch folder;
    folder.write("p", "main;a 5\n");
    const std::pair<std::string, const char*> cases[] = {
        {"tar c p", "a tar archive"},
        {"tar c --format=pax p | xz", "a tar archive"},
        {"printf 'BZh91AY&SY 1'", "bzip2"},
        {R"(printf 'PK\3\4 1')", "a zip archive"},
        {"gzip <p | zstd -q", "compressed twice"},
        {R"(printf '\373\251\3 1')", "cProfile"},
        {"echo 'heap profile: 1: 8 [1: 8] @ heapprofile'", "gperftools"},
        {"od -x p", "not a profile of a known format"},
    };
    for (const auto& [command, reason] : cases)
        EXPECT_THAT(refusal_of(folder, command + " >in; opreport -l --input in"), HasSubstr(reason));
}

TEST(ordinary_files, with_fractions_add_up_with_any_others) {
    const scratch folder;
    folder.write("tenths", "x;hash 0.4\ny;hash 0.4\nz;hash 0.4\nidle 0.8\n");
    folder.write("whole", "idle 2\n");
    folder.write("fine", "hash 0.995\nidle 0.005\n");
    folder.write("vast", "idle 9000000000000000000\n");
    EXPECT_THAT(output_of(folder, "opreport -ln tenths"),
                ContainsRegex(" 60.0000 .*hash\n.* 40.0000 .*idle"));
    for (const std::string inputs : {"tenths whole fine", "fine whole tenths", "whole tenths fine"})
        EXPECT_THAT(output_of(folder, "opreport -ln " + inputs),
                    ContainsRegex(" 56.1000 .*idle\n.* 43.9000 .*hash"));
    EXPECT_THAT(output_of(folder, "opreport -ln tenths vast"), ContainsRegex("9000000000000000001 .*idle"));
}

TEST(ordinary_files, keep_their_fractions_in_every_report) {
    const scratch folder;
    folder.write("p", "m;hash 0.05\nm;idle 1.2\n");
    folder.write("whole", "m;hash 1\nm;idle 2\n");
    const std::pair<std::string, const char*> cases[] = {
        {"p", "[(]1.25 samples[)].* 1.25 100.000 "},
        {"-la p", "\n0.05 +1.25 +4.0000 +100.000 .*hash"},
        {"-l --inclusive p", "\n0 +0 +1.25 +100.000 +m"},
        {"--tree p", " 0.05 +4.00% +4.00% .*hash"},
        {"--cover-set=90 p", "[(]1.2 of 1.25 samples"},
        {"--breakdown p", "other +1.25 100.00%"},
        {"--format=folded p whole", "^m;hash 1.05\nm;idle 3.2\n$"},
        {"-l --format=csv p", ",hash,,,,0.05,0.05,"},
        {"-l --format=csv { p } { whole }", ",hash,,,,1,1,,0.05,0.05\n"},
        {"-l --format=json p", R"("samples":0.05,"period":0.05)"},
        {"--format=html p", R"("total":1.25,"samples":1.25)"},
        {"--format=callgrind p", "[(]0.01 samples[)].*summary: 125\n"},
        {"--format=pprof p | opreport --format=folded - whole", "^m;hash 1.05\nm;idle 3.2\n$"},
        {"--baseline whole p --format=csv", ",hash,1,0.05,-0.95,"},
        {"-X p 2>&1 >out", "counts stands for 0.01 samples"},
    };
    for (const auto& [words, expected] : cases)
        EXPECT_THAT(output_of(folder, "opreport " + words), ContainsRegex(expected)) << words;
}

TEST(ordinary_files, add_up_only_if_all_or_none_have_periods) {
    const scratch folder;
    folder.write("with", "p 1/1 1.0: 1000 cpu-clock: 1 f (/a)\n");
    folder.write("without", "p 1/1 1.0: cpu-clock: 1 f (/a)\n");
    EXPECT_THAT(refusal_of(folder, "opreport -l without with"),
                HasSubstr("with has the periods of cpu-clock and without does not"));
    EXPECT_EQ(output_of(folder, "opreport --format=folded without - <without"), "p;f 2\n");
}

TEST(ordinary_files, of_source_are_not_replaced_by_the_page_that_quotes_them) {
    const scratch folder;
    folder.write("a.c", "int f;\n");
    folder.write("p", "p 1/1 1.0: 1 e: 1 f (/a)\n  a.c:1\n");
    EXPECT_THAT(refusal_of(folder, "opreport --format=html --source-dirs . p -o a.c"),
                HasSubstr("identical"));
    EXPECT_EQ(output_of(folder, "cat a.c"), "int f;\n");
}

TEST(ordinary_files, need_not_all_have_samples_in_the_time_window) {
    const scratch folder;
    folder.write("short", "p 1/1 1.0: 1 e: 1 f (/a)\n");
    folder.write("long", "p 1/1 1.0: 1 e: 1 f (/a)\np 1/1 1.5: 1 e: 2 g (/a)\n");
    EXPECT_EQ(output_of(folder, "opreport --format=folded --time=0.4- long short"), "p;g 1\n");
    EXPECT_THAT(refusal_of(folder, "opreport --time=2- long short"),
                HasSubstr("no samples in that time window"));
}

} // namespace
} // namespace opsift::testing
