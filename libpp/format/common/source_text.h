// The text of a source file, as listings and pages get it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace opsift {

struct source_text {
    std::string path;                // where it was found; empty if nowhere
    std::optional<std::string> text; // nothing if it cannot be read, or is known not to be what was compiled
    std::string doubt;               // why it is not, or may not be; it reads on from the file's name
};

// By the name that the debug information or the profile gives.
using source_reader = std::function<source_text(std::string_view name)>;

} // namespace opsift
