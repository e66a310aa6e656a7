// A session's way to name code that is in no file: an ELF object whose symbols lie at run-time addresses.
#pragma once

#include "libutil++/ids.h"

#include <map>
#include <string>
#include <string_view>

namespace opsift {

// An object without code, in which each of the addresses has its name. Neighbours of one name are one symbol.
std::string make_jit_object(const std::map<u64, std::string_view>& names);

} // namespace opsift
