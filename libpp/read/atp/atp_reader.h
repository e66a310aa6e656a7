// API traces of AMD's CodeXL and Radeon Compute Profiler, .atp and .st, read as one sample a call.
// An .atp without stacks takes them from the .st beside it, and lists that among its input's side files.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/request.h"
#include "libutil++/input_stream.h"

#include <string_view>

namespace opsift {

bool is_atp(std::string_view head);
profile read_atp(input_stream& source, const read_request& request);

} // namespace opsift
