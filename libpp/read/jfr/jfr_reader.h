// Recordings of Java Flight Recorder.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

bool is_jfr(std::string_view head);
profile read_jfr(input_stream& source, const read_request& request);

} // namespace opsift
