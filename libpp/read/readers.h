// The way into every reader. The content of an input tells its format, never its name.
#pragma once

#include "libpp/read/coarsener.h"
#include "libpp/read/common/request.h"
#include "libpp/read/found_inputs.h"
#include "libpp/spec/selector.h"
#include "libutil++/error.h"

#include <span>
#include <string>
#include <vector>

namespace opsift {

// Whether a word of the command line names a profile and not an image. `is_lenient` takes any file but a
// binary for one, so that a damaged profile is reported as such.
bool names_a_profile(const std::string& word, bool is_lenient);

// What a sum of several inputs must tell apart. The rest is merged as each input is read.
struct sum_options {
    granularity finest = granularity::address;
    axes kept = {true, true, true, true, true};
    symbol_finder* files = nullptr; // for granularity::symbol
};

// Reads the inputs, keeps what `wanted` selects, and adds it up. Inputs of single samples keep only the axes
// of `request.kept`. Throws if an input has no samples, or if nothing is selected.
profile read_inputs(std::span<const found_input> places, const selector& wanted, const read_request& request,
                    const sum_options& summing = {});

} // namespace opsift
