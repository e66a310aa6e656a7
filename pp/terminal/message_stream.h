// Standard error, with its progress bar.
#pragma once

#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace opsift {

// Any thread may call it, but for hold() and release().
class message_stream {
public:
    void show(std::string_view text) {
        // Messages quote names from profiles.
        std::string lines;
        for (const std::string_view line : split(text, '\n'))
            lines += on_one_line(line) + '\n';
        const std::lock_guard lock(mutex_);
        if (held_)
            *held_ += lines;
        else
            replace_bar(lines);
    }

    // A pager would hide messages, so they wait until it is known whether there is one.
    void hold() { held_.emplace(); }

    // From now on the screen is the report's.
    void start_report() {
        const std::lock_guard lock(mutex_);
        if (held_ && !before_report_) {
            before_report_ = std::exchange(*held_, {});
            replace_bar("");
        }
    }

    // Shows the messages that were held, with the report in its place among them.
    void release(std::string_view report) {
        replace_bar(before_report_.value_or(""));
        const std::string later = std::exchange(held_, {}).value_or("");
        write_all(STDOUT_FILENO, report, "standard output");
        replace_bar(later);
    }

    // Without a name, it says only that the work goes on. Once all is done, the bar goes.
    void show_progress(std::string_view work, u64 done, u64 total) {
        using namespace std::chrono_literals;
        constexpr size_t width = 30;
        const std::lock_guard lock(mutex_);
        const auto now = std::chrono::steady_clock::now();
        if (total != 0 && done >= total) {
            last_ = {};
            return replace_bar("");
        }
        if (!work.empty())
            last_ = {on_one_line(work), done, total};
        if (!before_report_ && now - start_ > 1s && now - last_drawn_ > 100ms) {
            const auto filled =
                static_cast<size_t>(last_.total == 0 ? ++turns_ % width : last_.done * width / last_.total);
            has_bar_ = true;
            replace_bar(
                fmt::format("{} [{:{}}] {}", last_.work, std::string(filled, '#'), width,
                            last_.total == 0 ? "" : fmt::format("{}%", last_.done * 100 / last_.total)));
            last_drawn_ = now;
            has_bar_ = true;
        }
    }

private:
    struct progress {
        std::string work = "Working";
        u64 done = 0;
        u64 total = 0;
    };

    void replace_bar(const std::string& text) {
        std::fputs(((std::exchange(has_bar_, false) ? "\r\033[K" : "") + text).c_str(), stderr);
    }

    std::mutex mutex_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point last_drawn_;
    progress last_;
    u64 turns_ = 0;
    bool has_bar_ = false;
    std::optional<std::string> held_;
    std::optional<std::string> before_report_;
};

} // namespace opsift
