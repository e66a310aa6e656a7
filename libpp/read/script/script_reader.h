// What `perf script` prints, with any choice of fields that has a time or an event, or locations alone.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

// A raw dump holds such lines too, so ask is_dump() first.
bool is_script(std::string_view head);
profile read_script(input_stream& source, const read_request& request);

} // namespace opsift
