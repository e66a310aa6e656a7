// Runs a whole program in the test's own process, so that its reports can be looked at as data.
#pragma once

#include "libpp/report/report.h"
#include "testsuite/support/run.h"

#include <functional>
#include <ostream>

namespace opsift::testing {

// `command` starts with one of the five programs, and may have quotes but nothing else of a shell's. It runs
// in `folder`, which is also its HOME. What the program would print as an error is thrown.
outcome run_here(const scratch& folder, const std::string& command,
                 const std::function<void(const report&)>& on_report = {});

// What a row that is shown has in one class.
struct shown_row {
    std::string name; // of the symbol, or in a summary of the image
    u64 samples = 0;
    u64 inclusive = 0; // if the report has that part

    bool operator==(const shown_row&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const shown_row& entry) {
        return out << entry.name << ' ' << entry.samples << ' ' << entry.inclusive;
    }
};

using shown_rows = std::vector<shown_row>;

// In the report's order.
shown_rows rows_of(const report& built);

// Those of `opreport OPTIONS`.
shown_rows rows_of(const scratch& folder, const std::string& options);

} // namespace opsift::testing
