// Build ids, held as lower-case hex.
#pragma once

#include "libutil++/ids.h"

#include <bit>
#include <string>
#include <string_view>

namespace opsift {

// The id in a run of ELF notes; empty if there is none.
std::string build_id_in_notes(std::string_view notes, std::endian order, u64 alignment = 4);

// Whether a recorded id can tell builds apart, and is safe to make a path of.
bool is_build_id(std::string_view recorded);

// perf records 20 bytes, padding a shorter id with zeros and cutting a longer one.
// A record that is no id matches every build.
bool is_same_build(std::string_view recorded, std::string_view actual);

// "/.build-id/ab/cdef...", as in /usr/lib/debug and perf's cache.
std::string build_id_path(std::string_view id);

} // namespace opsift
