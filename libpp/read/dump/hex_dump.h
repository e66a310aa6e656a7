// The bytes of a sample, which perf prints before its fields. Only they have its id, its raw data and its
// copy of the stack.
#pragma once

#include "libpp/read/recording/process/records.h"

#include <string>
#include <string_view>

namespace opsift::dump {

// ".  0010:  cf 4a 00 00 ..."
bool is_hex_line(std::string_view line);

// At least `wanted` bytes, if the lines have so many before any damage.
void decode_hex_lines(std::string_view lines, size_t wanted, std::string& bytes);

// Enough of a record for the next three.
inline constexpr size_t sample_head_size = 128;

// Whether the bytes start a sample in our own byte order. The rest is only for such.
bool is_sample_record(std::string_view bytes);

// The dump does not have the sample's layout, so this steps over the fields that `printed` has. If the
// recording has one event, there may be no id, and the result is 0 or another small field.
u64 id_of_sample(std::string_view bytes, const perf::sample& printed);

// Where the raw data of a wait starts; 0 in any other sample.
size_t find_wait(std::string_view bytes);

} // namespace opsift::dump
