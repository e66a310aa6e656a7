// pprof's profile.proto.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

bool is_pprof(std::string_view head);
profile read_pprof(input_stream& source, const read_request& request);

} // namespace opsift
