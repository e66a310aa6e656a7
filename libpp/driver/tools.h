// The five programs. Each returns its exit status or throws, and may drop options that have no effect.
#pragma once

#include "libpp/driver/request.h"

#include <cstdio>
#include <functional>

namespace opsift {

// What a run speaks to.
struct surroundings {
    output& out; // unless the request names a file
    diagnostics& messages;
    std::FILE* log = stderr;                           // for --verbose
    bool shows_notes = false;                          // and progress; if not, the work for them is skipped
    std::function<void(const report&)> on_report = {}; // sees each report before it is printed
    bool is_on_terminal = false;                       // `out` is
    size_t columns = 0;                                // of that terminal, if it says
    // Gets the status once all is written. A program ends there, and saves taking its tables apart.
    std::function<void(int status)> on_done = [](int) {};
};

using tool = int(request& given, const surroundings& around);

int opreport(request& given, const surroundings& around);
int opannotate(request& given, const surroundings& around);
int oparchive(request& given, const surroundings& around);
int opgprof(request& given, const surroundings& around);
int opimport(request& given, const surroundings& around);

} // namespace opsift
