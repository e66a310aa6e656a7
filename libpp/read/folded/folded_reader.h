// Folded stacks, as flame graphs are drawn from: lines of "outer;...;inner COUNT".
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string_view>

namespace opsift {

// Lines of other formats can end in a number too, so ask this last.
bool is_folded(std::string_view head);
profile read_folded(input_stream& source, const read_request& request);

} // namespace opsift
