// A fuzz target for each parser. It may refuse its bytes with an `error`; any other exception is a finding.
#pragma once

#include "testsuite/support/scratch.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::testing {

struct fuzz_target {
    std::string_view name;
    // `root` stands for the machine's files, and has the library /app.
    void (*run)(const scratch& root, std::string_view bytes);
    std::vector<std::string> (*seeds)(const scratch& root);
    bool (*accepts)(std::string_view bytes) = nullptr; // keeps the corpus to one format
};

std::span<const fuzz_target> fuzz_targets();

} // namespace opsift::testing
