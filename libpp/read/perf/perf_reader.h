// Reads what perf record writes: a file, a pipe, or the directory of --threads or --kcore.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/request.h"
#include "libutil++/input_stream.h"

#include <string>
#include <string_view>

namespace opsift {

bool is_perf_data(std::string_view head);
bool is_perf_directory(const std::string& path);

// These throw only if the header or the events cannot be read, there are no samples, or the samples lack what
// the request needs. Other damage draws a warning, and every whole sample counts.
profile read_perf_data(input_stream& source, const read_request& request);
profile read_perf_directory(const std::string& path, const read_request& request);

} // namespace opsift
