// Lists the files of a session.
#pragma once

#include "libutil++/diagnostics.h"
#include "libutil++/parallel.h"

#include <string>
#include <vector>

namespace opsift {

struct listed_folder {
    std::string path;                // below the session
    std::vector<std::string> files;  // the regular ones, sorted
    std::vector<std::string> others; // FIFOs, devices and links that lead nowhere
    std::string problem;             // why it could not be listed, if so
};

// The folders below {root} and {kern} that hold anything but folders or cannot be read, sorted by path. Links
// are followed; one that leads back to a folder above it is skipped with a warning.
std::vector<listed_folder> walk_session(const std::string& session, workers pool, diagnostics& messages);

} // namespace opsift
