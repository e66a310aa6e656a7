// Where binaries are sought, as the command line and the environment say.
#pragma once

#include <string>
#include <vector>

namespace opsift {

struct image_search {
    std::string root; // hides the host's files; empty for none
    std::vector<std::string>
        image_paths;              // searched by base name; inside the root or archive if they are there
    bool find_functions = false;  // split unnamed code at the bounds in .eh_frame
    bool trusts_binaries = false; // no evidence refuses a file, though the right build comes first
    std::string home;             // has perf's .debug cache; empty for none
    std::string debuginfod_urls;  // $DEBUGINFOD_URLS; if empty, nothing is downloaded
};

} // namespace opsift
