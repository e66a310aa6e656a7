// For outputs that are of the addresses in one binary.
#pragma once

#include "libpp/image/image_library.h"

namespace opsift {

// Throws if the build that was sampled cannot be had. `consumer` is who needs it.
const elf_file& binary_of(const image& sampled, image_library& images, std::string_view consumer);

} // namespace opsift
