// API traces of AMD's CodeXL and Radeon Compute Profiler, .atp and .st, read as one sample a call.
// An .atp without stacks takes them from the .st beside it, and lists that among its input's side files.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

// In compatibility mode the stacks of NAME.atp are in NAME.st.
std::optional<std::string> find_stack_file(std::string_view path);

bool is_atp(std::string_view head);
profile read_atp(input_stream& source, const read_request& request);

} // namespace opsift
