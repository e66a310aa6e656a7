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

TEST(ordinary_files, add_up_only_if_all_or_none_have_periods) {
    const scratch folder;
    folder.write("with", "p 1/1 1.0: 1000 cpu-clock: 1 f (/a)\n");
    folder.write("without", "p 1/1 1.0: cpu-clock: 1 f (/a)\n");
    EXPECT_THAT(refusal_of(folder, "opreport -l without with"),
                HasSubstr("with has the periods of cpu-clock and without does not"));
    EXPECT_EQ(output_of(folder, "opreport --format=folded without - <without"), "p;f 2\n");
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
