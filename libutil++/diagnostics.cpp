#include "libutil++/diagnostics.h"

namespace opsift {

diagnostics::diagnostics(message_listener on_message, progress_listener on_progress)
    : on_message_(std::move(on_message)), on_progress_(std::move(on_progress)) {}

void diagnostics::add(message entry) {
    const std::lock_guard lock(mutex_);
    if (!seen_.insert(entry.text).second)
        return;
    if (on_message_)
        on_message_(entry);
    messages_.push_back(std::move(entry));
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
