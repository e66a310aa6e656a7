// Demangles the symbols of a report.
#pragma once

#include "libpp/name/symbol_list.h"

#include <memory>

namespace opsift {

// Fills in the printed names of the symbols that are `wanted` and have none yet. Returns what holds them.
std::shared_ptr<const void> demangle_symbols(const profile& samples, id_vector<symbol_id, symbol>& symbols,
                                             const std::vector<bool>& wanted, demangling mode,
                                             const symbol_finder& files, workers pool);

} // namespace opsift
