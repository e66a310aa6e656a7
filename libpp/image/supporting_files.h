// The files, besides a binary and its debug file, that an image's lines and inlined calls come from.
#pragma once

#include <string>
#include <vector>

namespace opsift {

class binaries;
struct image;

struct supporting_file {
    std::string found;
    std::string place; // where it is sought under a root or in an archive
};

// What dwz moved out of the debug information, the .dwo and .dwp files, and the file of a kernel or module.
std::vector<supporting_file> find_supporting_files(const binaries& files, const image& wanted);

// An archive can have a cache like perf's at its top, for files that have no path of their own.
std::string cached_place(std::string_view build_id, std::string_view name);

} // namespace opsift
