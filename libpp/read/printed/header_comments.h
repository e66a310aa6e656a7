// What perf's --header comments say of a recording.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/recording/recording.h"

#include <string_view>

namespace opsift::script {

// The command, CPU and machine, and the events' names and rates, as far as `head` has them.
input read_header_comments(std::string_view head);

perf::recorded_host read_recorded_host(std::string_view head);

// The lines of those comments that tell of the machine, the command and the events.
std::string known_header_comments(std::string_view head);

} // namespace opsift::script
