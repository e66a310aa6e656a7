// --focus, --ignore and --hide.
#pragma once

#include "libpp/name/named_profile.h"
#include "libpp/report/query.h"

namespace opsift {

// The filters mark the symbols, whose printed names must be filled in, and this lists the samples that pass.
// A sample whose frames are all hidden goes to the symbol "(hidden)", so that totals do not change. Throws if
// none is left.
named_samples select_samples(const named_profile& named, const id_vector<symbol_id, symbol>& symbols,
                             const stack_filters& filters, workers pool);

} // namespace opsift
