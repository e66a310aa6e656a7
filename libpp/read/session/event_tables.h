// Describes a counter in the words of OProfile's event tables, where those are installed.
#pragma once

#include "libpp/model/profile.h"

#include <string>

namespace opsift {

// The "Counted ..." line. `tables` is the folder that holds one folder a CPU model. Without a table the
// line has `event_name` and empty descriptions.
std::string describe_counter(const counter& counted, const std::string& event_name,
                             const std::string& tables);

} // namespace opsift
