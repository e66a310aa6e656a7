// A program and a library with known functions, and a session for a test to fill.
#pragma once

#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gtest/gtest.h>

namespace opsift::testing {

class demo_session : public ::testing::Test {
protected:
    // Each function's line is its position here.
    const scratch folder;
    const test_program app{folder, "demo",
                           "void hot(void) {}\nvoid cold(void) {}\nint main(void) { return 0; }\n"};
    const test_program library{folder, "libmix.so", "void mix(void) {}\n", "-O0 -shared -fPIC"};
    const session_builder session{folder};

    // 60 samples in hot, 10 in cold and 30 in mix, filed as `where` says.
    void add_usual_samples(test_samples where = {}) const {
        where.app = app.path();
        where.entries = {
            {app.offset_of("hot"), 45}, {app.offset_of("hot") + 1, 15}, {app.offset_of("cold"), 10}};
        session.add(where);
        where.image = library.path();
        where.entries = {{library.offset_of("mix"), 30}};
        session.add(where);
    }

    void add_usual_arcs(test_samples where = {}) const {
        const u64 hot = app.offset_of("hot");
        where.app = where.callee = app.path();
        where.entries = {{arc_key(app.offset_of("main") + 1, hot), 90}, {arc_key(hot + 1, hot), 10}};
        session.add(where);
        where.callee = library.path();
        where.entries = {{arc_key(hot + 1, library.offset_of("mix")), 30}};
        session.add(where);
    }

    std::string opreport(const std::string& words) const { return output_of(folder, "opreport " + words); }

    // Expects status 1, nothing on standard output, and `reason` on standard error.
    void expect_refusal(const std::string& words, const std::string& reason) const {
        const outcome result = run(folder, "opreport " + words);
        EXPECT_EQ(result.status, 1) << words;
        EXPECT_EQ(result.out, "") << words;
        EXPECT_NE(result.err.find(reason), std::string::npos) << words << ": " << result.err;
    }
};

} // namespace opsift::testing
