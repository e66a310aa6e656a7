// The thread whose critical path is wanted.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/read/time/lives.h"

namespace opsift {

// The one that the request names, or else the first of the program that was recorded. Null if there are no
// threads; throws if the request names none of them, or several.
const life* main_thread(const history& recorded, std::span<const life> lives, const read_request& request);

} // namespace opsift
