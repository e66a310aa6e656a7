// Finds source files that have moved since they were compiled, and chooses among them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opsift {

class source_search {
public:
    // A name loses the first of `base_dirs` that it starts with, and is then sought below each of
    // `search_dirs`.
    source_search(std::vector<std::string> search_dirs, std::vector<std::string> base_dirs);

    // The canonical path of a readable file, or else the name itself.
    std::string find(std::string_view name) const;

private:
    std::vector<std::string> search_dirs_;
    std::vector<std::string> base_dirs_;
};

// Each glob is matched against the components of a path one at a time, so one with a slash matches nothing.
struct file_filter {
    std::vector<std::string> included; // empty for all
    std::vector<std::string> excluded;

    bool accepts(std::string_view path) const;
};

} // namespace opsift
