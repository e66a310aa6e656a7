// Config files and presets: INI files whose keys are the long options of the program's own table.
#pragma once

#include "pp/options/options.h"

namespace opsift {

option_group preset_options(request& given);

// Adds the texts that the config files give and the command line does not. The error for a value that is not
// valid names the file and the line.
void apply_presets(const invocation& started, const option_table& keys, request& given);

} // namespace opsift
