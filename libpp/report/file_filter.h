// --include-file and --exclude-file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// Each glob is matched against the components of a path one at a time.
struct file_filter {
    std::vector<std::string> included; // empty for all
    std::vector<std::string> excluded;
    // A glob with a slash is matched against the path and the folders that it starts with. If not, it matches
    // nothing, only to match OProfile.
    bool takes_paths = true;

    bool any() const { return !included.empty() || !excluded.empty(); }
    bool accepts(std::string_view path) const;
};

} // namespace opsift
