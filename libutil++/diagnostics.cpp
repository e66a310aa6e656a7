#include "libutil++/diagnostics.h"

#include "libutil++/strings.h"

#include <algorithm>
#include <span>

namespace opsift {

diagnostics::diagnostics(message_listener on_message, progress_listener on_progress)
    : on_message_(std::move(on_message)), on_progress_(std::move(on_progress)) {}

void diagnostics::add(message entry) {
    const std::lock_guard lock(mutex_);
    if (!seen_.insert(entry.text).second)
        return;
    messages_.push_back(std::move(entry));
    pass_on();
}

void diagnostics::warn(std::string_view line) {
    add({severity::warning, on_one_line(line)});
}

void diagnostics::pass_on() {
    if (holders_ != 0)
        return;
    std::ranges::sort(std::span(messages_).subspan(passed_on_), {}, &message::text);
    for (; passed_on_ < messages_.size(); ++passed_on_)
        if (on_message_)
            on_message_(messages_[passed_on_]);
}

void diagnostics::sorted_during(const std::function<void()>& work) {
    const auto hold = [this](int change) {
        const std::lock_guard lock(mutex_);
        holders_ += change;
        pass_on();
    };
    hold(1);
    try {
        work();
    } catch (...) {
        hold(-1);
        throw;
    }
    hold(-1);
}

void diagnostics::progress(std::string_view work, u64 done, u64 total) {
    if (!on_progress_)
        return;
    const std::lock_guard lock(mutex_);
    on_progress_(work, done, total);
}

std::vector<message> diagnostics::messages() const {
    const std::lock_guard lock(mutex_);
    return messages_;
}

} // namespace opsift
