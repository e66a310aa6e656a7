// Which of opreport's options suit which reports. An option that does not is refused or draws a warning,
// unless it is a config file's default: that is passed over.
#pragma once

#include "libutil++/diagnostics.h"
#include "pp/options/options.h"

namespace opsift {

// Before the inputs are known. Throws for options that cannot go together.
void settle_conflicts(arguments& given);

// The same once they are known. It also removes the options that have no effect, with a warning.
void settle_options(arguments& given, bool reads_a_session, diagnostics& messages);

} // namespace opsift
