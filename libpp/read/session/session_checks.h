// Reasons to doubt a session: binaries that have changed since, and samples that were lost.
#pragma once

#include "libpp/read/common/request.h"

#include <map>
#include <string>

namespace opsift {

// A session has no build ids, but it has the time at which each sampled file was last modified.
// Sets image::change where this machine's file has another time. A file of calls has only the caller's time:
// `call_files` has the path of one for each image that is called.
void mark_changed_binaries(profile& session, const std::map<image_id, std::string>& call_files,
                           const read_request& request);

// Reads the counters that operf leaves.
// `session` is the folder that holds stats/, and `log` the file that the warnings refer the user to.
void warn_of_losses(const std::string& session, const std::string& log, diagnostics& messages);

} // namespace opsift
