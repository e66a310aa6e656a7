#include "testsuite/support/run.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"

#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

namespace opsift::testing {

std::string build_dir() {
    const std::string self = real_path("/proc/self/exe").value();
    return self.substr(0, self.rfind('/'));
}

std::string source_dir() {
    const char* given = std::getenv("OPSIFT_SOURCE_DIR");
    return given ? given : build_dir() + "/..";
}

outcome run(const scratch& folder, const std::string& command) {
    const scratch streams;
    const std::string script = streams.write("command", command);
    const std::string line = fmt::format(
        "cd '{0}' && env -i PATH='{1}':\"$PATH\" HOME='{0}' LC_ALL=C OPROFILE_EVENTS_DIR='{0}/events' "
        "ASAN_OPTIONS=\"$ASAN_OPTIONS\" UBSAN_OPTIONS=\"$UBSAN_OPTIONS\" TSAN_OPTIONS=\"$TSAN_OPTIONS\" "
        "timeout 60 bash -o pipefail '{2}' </dev/null >'{3}' 2>'{4}'",
        folder.path(), build_dir(), script, streams / "out", streams / "err");
    const int status = std::system(line.c_str());
    outcome result{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                   read_file(streams / "out"), read_file(streams / "err")};
    constexpr int sanitizer_finding = 99; // as .ci/run sets it
    constexpr int timed_out = 124;
    for (const int fatal :
         {sanitizer_finding, timed_out, 128 + SIGABRT, 128 + SIGSEGV, 128 + SIGILL, 128 + SIGFPE})
        if (result.status == fatal)
            fail("`{}` crashed or hung, with status {}:\n{}", command, result.status, result.err);
    return result;
}

std::string output_of(const scratch& folder, const std::string& command) {
    outcome result = run(folder, "set -e; shopt -s inherit_errexit; " + command);
    if (result.status != 0)
        fail("`{}` exited with {}:\n{}", command, result.status, result.err);
    return std::move(result.out);
}

} // namespace opsift::testing
