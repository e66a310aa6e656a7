// Writing trees of files whose names come from a profile, and so cannot be trusted.
#pragma once

#include <string>
#include <string_view>

namespace opsift {

// Like mkdir -p.
void make_folders(const std::string& path);

// Writes FOLDER/RELATIVE, making its folders, and returns that path. Throws if `relative` has a `..` in it.
std::string write_below(const std::string& folder, std::string_view relative, std::string_view bytes);

} // namespace opsift
