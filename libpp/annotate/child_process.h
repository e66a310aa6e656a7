// Runs another program, with no shell between, and reads what it prints.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

struct child_result {
    bool has_started = false;
    bool has_succeeded = false;
    std::string complaint; // the start of its standard error, or why it did not start or succeed
};

// The first word is sought on PATH. The child runs in the C locale, so that its output can be parsed.
// `on_line` gets each line without its newline; if it throws, the child is killed.
child_result run_child(const std::vector<std::string>& words,
                       const std::function<void(std::string_view)>& on_line);

} // namespace opsift
