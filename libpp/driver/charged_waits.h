// For outputs that know only the addresses of one program, and so have no place for a thread's state.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"

namespace opsift {

// Turns each wait into a sample of the innermost call on its stack that is neither the kernel's nor in one of
// the system's libraries. A wait without such a call stays as it is.
void charge_waits_to_callers(profile& samples, symbol_finder& files);

} // namespace opsift
