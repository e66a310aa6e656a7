// pprof's profile.proto.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/request.h"
#include "libutil++/input_stream.h"

#include <string_view>

namespace opsift {

bool is_pprof(std::string_view head);
profile read_pprof(input_stream& source, const read_request& request);

} // namespace opsift
