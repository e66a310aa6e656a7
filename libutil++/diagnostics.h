// Where the libraries leave messages that do not stop the run. The programs decide what is shown.
#pragma once

#include "libutil++/ids.h"

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

enum class severity {
    warning, // always shown
    notice,  // always shown, though nothing is amiss
    note,    // advice, shown on a terminal only
};

struct message {
    severity level;
    std::string text; // as it is printed, "warning: " included, without the last newline
};

// Safe to use from any thread.
class diagnostics {
public:
    using message_listener = std::function<void(const message&)>;
    using progress_listener = std::function<void(std::string_view work, u64 done, u64 total)>;

    diagnostics() = default;
    diagnostics(message_listener on_message, progress_listener on_progress);

    // A text that was given before is dropped.
    void add(message entry);
    void warn(std::string_view line); // a line break in it is a name's, and becomes a blank
    void tell(std::string text) { add({severity::notice, std::move(text)}); }
    void note(std::string text) { add({severity::note, std::move(text)}); }

    // Says how far a long pass is; `total` is 0 if unknown. Cheap enough to call once a chunk.
    void progress(std::string_view work, u64 done, u64 total);

    // Runs `work`, whose threads may warn in any order, and then passes their messages on sorted.
    void sorted_during(const std::function<void()>& work);

    std::vector<message> messages() const;

private:
    void pass_on();

    mutable std::mutex mutex_;
    std::vector<message> messages_;
    size_t passed_on_ = 0;
    int holders_ = 0;
    std::set<std::string> seen_;
    message_listener on_message_;
    progress_listener on_progress_;
};

} // namespace opsift
