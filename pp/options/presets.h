// Config files and presets: INI files whose keys are the long options of the program's own table.
#pragma once

#include "pp/options/options.h"

#include <functional>

namespace opsift {

// --config, --preset and --no-config.
option_group preset_options();

// Adds to `given` what the config files say and the command line does not. `check` gets each setting that
// applies, alone, and throws if its value is not valid; the error then names the file and the line.
void apply_presets(std::span<const option_group> groups, const std::function<void(const arguments&)>& check,
                   arguments& given);

} // namespace opsift
