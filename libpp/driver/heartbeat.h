// Keeps the progress bar alive through work that cannot say how far it is, such as waiting on a pipe.
#pragma once

#include "libutil++/diagnostics.h"

#include <thread>

namespace opsift {

// Does nothing unless standard error is a terminal. It must be gone before a report is printed.
class heartbeat {
public:
    explicit heartbeat(diagnostics& messages);

private:
    std::jthread thread_;
};

} // namespace opsift
