// opreport's own options, and what they ask for.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/spec/profile_spec.h"
#include "pp/options/options.h"

namespace opsift {

std::vector<option_group> opreport_options();

// Throws if an option has a value that is not valid.
void check_values(const arguments& given);

std::string format_name(const arguments& given);
const output_format& format_of(const arguments& given);

// What the options and the format ask for.
part_set parts_of(const arguments& given, const output_format& format);

// All but the header and the warnings.
format_options format_options_of(const arguments& given, const word_list& specification);

} // namespace opsift
