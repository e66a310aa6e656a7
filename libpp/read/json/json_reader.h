// Profiles in JSON: V8's .cpuprofile and speedscope's format. Members come in any order, so only reading the
// whole file tells which it is. Other kinds of JSON are refused, by name if we know them.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

bool is_json(std::string_view head);
profile read_json(input_stream& source, const read_request& request);

} // namespace opsift
