#include "pp/terminal/message_stream.h"

#include "libutil++/strings.h"

#include <fmt/core.h>

#include <cstdio>
#include <utility>

namespace opsift {
namespace {

void write(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
}

} // namespace

void message_stream::show(std::string_view text) {
    // Messages quote names from profiles.
    std::string lines;
    for (const std::string_view line : split(text, '\n'))
        lines += on_one_line(line) + '\n';
    const std::lock_guard lock(mutex_);
    write(fmt::format("{}{}", take_bar(), lines));
}

void message_stream::show_progress(std::string_view work, u64 done, u64 total) {
    using namespace std::chrono_literals;
    constexpr size_t width = 30;
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (total != 0 && done >= total) {
        last_ = {};
        return write(take_bar());
    }
    if (!work.empty())
        last_ = {on_one_line(work), done, total};
    if (now - start_ > 1s && now - last_drawn_ > 100ms) {
        const auto filled =
            static_cast<size_t>(last_.total == 0 ? ++turns_ % width : last_.done * width / last_.total);
        write(fmt::format("\r\033[K{} [{}{}] {}", last_.work, std::string(filled, '#'),
                          std::string(width - filled, ' '),
                          last_.total == 0 ? "" : fmt::format("{}%", last_.done * 100 / last_.total)));
        last_drawn_ = now;
        has_bar_ = true;
    }
}

void message_stream::clear() {
    write(take_bar());
}

std::string_view message_stream::take_bar() {
    return std::exchange(has_bar_, false) ? "\r\033[K" : "";
}

} // namespace opsift
