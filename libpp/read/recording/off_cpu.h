// The samples of perf record --off-cpu. From perf 6.16 on, a BPF program writes them, so their usual fields
// describe that program; the thread that waited, its stack and the time are in their raw data.
#pragma once

#include "libpp/read/recording/process/records.h"

#include <bit>
#include <optional>
#include <string_view>
#include <vector>

namespace opsift::perf {

// Whether raw data of `size` bytes that starts with `head` is a wait. It goes by the layout, since a
// recording may name its events only after its samples, or not at all.
bool is_wait(std::string_view head, u64 size, std::endian order);

// Makes `taken` the sample that the raw data describes, if it is_wait(). Its chain then lies in `chain`.
bool read_wait(std::string_view raw, std::endian order, sample& taken, std::vector<u64>& chain);

} // namespace opsift::perf
