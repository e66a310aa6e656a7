// The raw records that `perf script -D` and `perf report -D` print, whole or cut down with grep.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

bool is_dump(std::string_view head);
profile read_dump(input_stream& source, const read_request& request);

} // namespace opsift
