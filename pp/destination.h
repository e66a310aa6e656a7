// Where a program's report goes.
#pragma once

#include "libutil++/output.h"
#include "pp/options.h"

#include <memory>

namespace opsift {

// The file of --output-file, or standard output. Throws if that file is one of the inputs.
std::unique_ptr<output> open_destination(const arguments& given);

// The same for any path.
std::unique_ptr<output> open_destination(const arguments& given, const std::string& path);

} // namespace opsift
