// Runs a reader on bytes, and spells out the profile so that a test can compare it with text.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <string>
#include <string_view>

namespace opsift::testing {

using reader_function = profile (*)(input_stream&, const read_request&);

// Keeps stacks and every id apart.
read_request full_request(unsigned threads = 1);

// The bytes are read from a file called "in". Warnings are dropped unless the request says where they go.
profile read_bytes(reader_function read, std::string_view bytes, read_request request = full_request());

// A sorted line for each distinct sample: "EVENT APP TGID/TID [CPU] outer@IMAGE;inner@IMAGE SAMPLES PERIOD".
// Ids that are `all` and unknown apps and images are left out. A place without a name is "?", or its offset
// in hex; "(FILE:LINE)" follows if it has those.
std::string spell(const profile& samples);

// The spelt profile, or the reader's error from "in" on.
std::string outcome_of(reader_function read, std::string_view bytes,
                       const read_request& request = full_request());

} // namespace opsift::testing
