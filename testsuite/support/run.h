// Runs commands as a user would type them, with the programs of this build first on PATH.
#pragma once

#include "testsuite/support/scratch.h"

#include <string>

namespace opsift::testing {

struct outcome {
    int status = 0; // 128 + N after signal N
    std::string out;
    std::string err;
};

// The command goes to bash, with pipefail, in `folder`, which is also its HOME. It gets no other settings
// from the user's environment, and is stopped after a minute. Throws if it crashes or is stopped, so that no
// test passes by looking only at what it did not print.
outcome run(const scratch& folder, const std::string& command);

// The standard output of commands that must all succeed; throws, with its standard error, if it does not.
std::string output_of(const scratch& folder, const std::string& command);

std::string build_dir();
std::string source_dir();

} // namespace opsift::testing
