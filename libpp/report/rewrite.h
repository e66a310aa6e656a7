// Passes that turn a profile into another before it is arranged, so that every report follows them.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"

namespace opsift {

// Makes each inlined call a frame of its own. Without `keeps_stacks` only the innermost is kept.
profile expand_inlined_calls(const profile& samples, bool keeps_stacks, symbol_finder& files, workers pool);

// POSIX extended regular expressions, sought in the printed names of frames. Any one of a list may match.
struct stack_filters {
    std::vector<std::string> focus;  // keeps the samples that have such a frame
    std::vector<std::string> ignore; // drops them
    std::vector<std::string> hide;   // removes the frames

    bool any() const { return !focus.empty() || !ignore.empty() || !hide.empty(); }
};

// A sample whose frames are all hidden goes to the symbol "(hidden)", so that totals do not change.
profile filter_stacks(const profile& samples, const stack_filters& filters, demangling mode,
                      symbol_finder& files, workers pool);

} // namespace opsift
