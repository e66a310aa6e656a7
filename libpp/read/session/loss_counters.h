// The counters of lost samples that operf leaves in a session's stats folder.
#pragma once

#include "libutil++/diagnostics.h"

#include <string>

namespace opsift {

// `session` is the folder that holds stats/, and `log` the file that the warnings refer the user to.
void warn_of_losses(const std::string& session, const std::string& log, diagnostics& messages);

} // namespace opsift
