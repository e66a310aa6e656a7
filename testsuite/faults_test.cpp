// What goes wrong around a run: damage, interruption and failing writes.
#include "libutil++/files/file.h"
#include "testsuite/support/demo_session.h"

#include <unistd.h>

namespace opsift::testing {
namespace {

using faults = demo_session;

TEST_F(faults, skip_damaged_reports_the_rest_and_names_what_it_left_out) {
    add_usual_samples({.cpu = 0});
    const std::string cut = session.add({.app = app.path(), .cpu = 1, .entries = {{0, 7}}});
    const std::string fifo = session.add({.app = app.path(), .cpu = 2, .entries = {{0, 7}}});
    output_of(folder, "truncate -s -1 '" + cut + "' && rm '" + fifo + "' && mkfifo '" + fifo + "'");
    expect_refusal("-m cpu", "--skip-damaged");

    const outcome result = run(folder, "opreport -nx -m cpu --skip-damaged");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out, "       70 100.000 demo\n");
    for (const std::string& words :
         {"leaving out " + cut, "leaving out " + fifo, std::string("of 2 damaged")})
        EXPECT_NE(result.err.find(words), std::string::npos) << result.err;
}

TEST_F(faults, an_unreadable_folder_is_no_smaller_total) {
    add_usual_samples();
    const std::string hidden = session.add({.app = "/other", .entries = {{0, 7}}});
    output_of(folder, "chmod 0 'oprofile_data/samples/current/{root}/other'");
    const std::string as_user = ::geteuid() == 0 ? "setpriv --bounding-set=-all --inh-caps=-all " : "";
    const outcome refused = run(folder, as_user + "opreport -nx");
    const outcome rest = run(folder, as_user + "opreport -nx --skip-damaged");
    output_of(folder, "chmod 700 'oprofile_data/samples/current/{root}/other'");
    if (refused.err.starts_with("setpriv"))
        GTEST_SKIP() << "root reads any folder, and cannot give that up here";
    EXPECT_EQ(refused.status, 1);
    EXPECT_NE(refused.err.find("{root}/other: Permission denied"), std::string::npos) << refused.err;
    EXPECT_EQ(rest.out, "       70 100.000 demo\n");
    EXPECT_TRUE(exists(hidden));
}

TEST(failing_writes, leave_the_old_file_and_say_why) {
    const scratch folder;
    output_of(folder, "seq -f 'function%g 1' 20000 >stacks && mkdir out && echo old >out/report");
    const outcome limited = run(folder, "ulimit -f 8; opreport -l stacks -o out/report");
    EXPECT_EQ(limited.status, 1);
    EXPECT_NE(limited.err.find("out/report: File too large"), std::string::npos) << limited.err;
    EXPECT_EQ(output_of(folder, "ls -A out && cat out/report"), "report\nold\n");

    EXPECT_NE(run(folder, "opreport -l stacks >/dev/full").err.find("No space left"), std::string::npos);
    const outcome closed = run(folder, "env --ignore-signal=PIPE opreport -l stacks | head -1");
    EXPECT_EQ(closed.status, 1);
    EXPECT_NE(closed.err.find("Broken pipe"), std::string::npos) << closed.err;
}

// oparchive keeps standard input in its hidden folder, so it waits there for as long as we like.
TEST(a_signal, removes_what_was_half_written) {
    const scratch folder;
    for (const auto& [name, status] : {std::pair("INT", "130"), {"TERM", "143"}})
        EXPECT_EQ(output_of(folder, std::string("signal=") + name + R"(
            mkdir $signal && cd $signal && mkfifo ../pipe$signal && exec 3<>../pipe$signal
            env --default-signal=INT oparchive --input - -o archive <&3 &
            until [[ $(ls -A) ]]; do sleep 0.01; done
            kill -$signal $!; wait $! || echo $?; ls -A)"),
                  std::string(status) + "\n");
}

} // namespace
} // namespace opsift::testing
