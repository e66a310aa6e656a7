// Reads OProfile sessions. Each sample file becomes a slice.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/spec/selector.h"

#include <string>
#include <vector>

namespace opsift {

inline constexpr std::string_view standard_session_dir = "/var/lib/oprofile";

// The folder of one name of a `session:` list. `session_dir` is the folder that holds samples/.
std::string session_folder(const std::string& session_dir, const std::string& name);

// Reads the sessions that the specification names. Files that `wanted` rejects are not opened, and leave
// empty slices, which say what there is to choose from. Arcs are read if the request wants stacks.
// `files_read`, if given, gets the path of each sample file and JIT object that was selected.
profile read_session(const std::string& session_dir, const selector& wanted, const read_request& request,
                     std::vector<std::string>* files_read = nullptr);

} // namespace opsift
