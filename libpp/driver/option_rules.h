// Which options suit what. One that does not is refused or draws a warning, unless it is a config file's
// default: that is passed over.
#pragma once

#include "libpp/driver/request.h"

namespace opsift {

struct circumstance {
    bool holds = false;
    std::string_view label = {};       // what complaints call it
    std::vector<setting*> causes = {}; // the options that bring it about
};

// None of the options suits the circumstance.
struct rule {
    std::vector<setting*> options;
    circumstance when;
    // {0} is the option, and {1} the label. Empty if whoever reads the input refuses it.
    std::string_view complaint;
};

// Throws the first complaint, unless a default is in a conflict: then it passes over that one and returns
// false, as the rules have to be drawn up again.
bool enforce(const std::vector<rule>& conflicts);

// Drops the options, with a warning for each that is no default.
void drop_idle(const std::vector<rule>& idle, diagnostics& messages);

// opreport's rules, before the inputs are known. Throws for options that cannot go together.
void settle_conflicts(request& given, bool reads_a_session = false);

// The same once they are known, and it drops the options that have no effect. Returns the format to write.
const output_format& settle_options(request& given, bool reads_a_session, diagnostics& messages);

// Whether the report has source text, unless --no-source is given.
bool quotes_sources(const request& given);

} // namespace opsift
