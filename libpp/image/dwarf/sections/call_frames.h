// Runs the instructions of call frame information (DWARF 5, section 6.4), to give rules that an unwinder can
// keep. libdw can do that too, but on one thread at a time, and it spends most of its time on search trees.
#pragma once

#include "libpp/image/dwarf/sections/frame_table.h"
#include "libpp/model/programs.h"

#include <optional>

namespace opsift {

// Nothing if the table has no rule for the address, or a damaged one.
std::optional<unwind_rule> rule_in(const frame_table& table, u64 address);

} // namespace opsift
