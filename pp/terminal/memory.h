// How the programs allocate.
#pragma once

namespace opsift {

// A run is short, and each pass would otherwise hand its pages back for the next to fault them in again.
void keep_freed_memory();

} // namespace opsift
