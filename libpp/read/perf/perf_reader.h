// Reads what perf record writes: a file, a pipe, or the directory of --threads or --kcore.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/request.h"
#include "libutil++/files/input_stream.h"

#include <optional>
#include <string>
#include <string_view>

namespace opsift {

bool is_perf_data(std::string_view head);
bool is_perf_directory(const std::string& path);
// N, if the file is called data.N as those with the samples of such a directory are.
std::optional<u64> thread_file_number(std::string_view path);

// These throw only if the header or the events cannot be read, there are no samples, or the samples lack what
// the request needs. Other damage draws a warning, and every whole sample counts.
profile read_perf_data(input_stream& source, const read_request& request);
profile read_perf_directory(const std::string& path, const read_request& request);

} // namespace opsift
