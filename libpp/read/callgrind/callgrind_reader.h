// The format of valgrind's callgrind and cachegrind, which --format=callgrind and other profilers write too.
// It has self costs by line and the inclusive cost of each call, but no stacks.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

bool is_callgrind(std::string_view head);
profile read_callgrind(input_stream& source, const read_request& request);
// With one place for each function.
profile read_callgrind_functions(input_stream& source, const read_request& request);

} // namespace opsift
