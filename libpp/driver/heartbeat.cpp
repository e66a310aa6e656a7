#include "libpp/driver/heartbeat.h"

#include "pp/terminal/program.h"

#include <condition_variable>

namespace opsift {

heartbeat::heartbeat(diagnostics& messages) {
    if (!shows_notes())
        return;
    thread_ = std::jthread([&messages](const std::stop_token& stop) {
        using namespace std::chrono_literals;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wakeup;
        while (!wakeup.wait_for(lock, stop, 150ms, [&] { return stop.stop_requested(); }))
            messages.progress("", 0, 0);
        messages.progress("", 1, 1);
    });
}

} // namespace opsift
