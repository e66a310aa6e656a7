// Servers that accept a connection and then say nothing.
#include "config.h"
#include "libutil++/formatting.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

// serve.py PATHS COMMAND...: each path is a server on loopback. Prints how often /stall was asked.
constexpr std::string_view servers = R"(import http.server, os, subprocess, sys, threading
stalls = []
class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/stall"):
            stalls.append(self.path)
            threading.Event().wait()
        super().do_GET()
    def log_message(self, *words):
        pass
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
urls = " ".join(f"http://127.0.0.1:{server.server_port}/{path}" for path in sys.argv[1].split())
subprocess.check_call(sys.argv[2:], env={**os.environ, "DEBUGINFOD_URLS": urls, "DEBUGINFOD_TIMEOUT": "2"})
print("stalls:", len(stalls))
)";

// Three stripped programs. Only the last has a debug file on the server that works.
class stalled_server : public ::testing::Test {
protected:
    void SetUp() override {
#ifndef HAVE_DEBUGINFOD
        GTEST_SKIP() << "built without debuginfod";
#endif
        folder.write("serve.py", servers);
        const session_builder session(folder);
        for (const char* name : {"a", "b", "c"}) {
            const test_program program(folder, name,
                                       "static void hidden(void) {}\nint main(void) { hidden(); }\n",
                                       fmt::format("-Wl,--build-id=0x{0}{0}{0}{0}{0}{0}{0}{0}", name));
            output_of(folder,
                      fmt::format("install -D {0} works/buildid/cccccccc/debuginfo && strip {0}", name));
            session.add({.app = program.path(), .entries = {{program.offset_of("hidden"), 1}}});
        }
    }

    outcome report(const std::string& paths) const {
        return run(folder, fmt::format("python3 serve.py '{}' opreport -ln --jobs=1 oprofile_data", paths));
    }

    scratch folder;
};

TEST_F(stalled_server, is_asked_once_and_earlier_downloads_still_count) {
    output_of(folder,
              "install -D works/buildid/cccccccc/debuginfo .cache/debuginfod_client/cccccccc/debuginfo");
    const outcome result = report("stall");
    EXPECT_THAT(result.out, ::testing::AllOf(HasSubstr("hidden"), HasSubstr("stalls: 1\n")));
    EXPECT_THAT(result.err, HasSubstr("/stall did not answer"));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1);
}

TEST_F(stalled_server, does_not_cost_what_another_server_has) {
    const outcome result = report("stall works");
    EXPECT_THAT(result.out, ::testing::AllOf(HasSubstr("hidden"), HasSubstr("stalls: 2\n")));
    EXPECT_THAT(result.err, HasSubstr("/stall did not answer"));
}

} // namespace
} // namespace opsift::testing
