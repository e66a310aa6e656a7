// Standard error, with its progress bar.
#pragma once

#include "libutil++/ids.h"

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace opsift {

// Any thread may call it.
class message_stream {
public:
    void show(std::string_view text);
    // Without a name, it says only that the work goes on.
    void show_progress(std::string_view work, u64 done, u64 total);
    void clear();

private:
    struct progress {
        std::string work = "Working";
        u64 done = 0;
        u64 total = 0;
    };

    std::string_view take_bar();

    std::mutex mutex_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point last_drawn_;
    progress last_;
    u64 turns_ = 0;
    bool has_bar_ = false;
};

} // namespace opsift
