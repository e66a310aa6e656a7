// What the excerpt of a perf.data keeps of the sections around the records.
#pragma once

#include "libpp/read/perf/metadata.h"

#include <span>

namespace opsift::perf {

// The events and the machine stay, and the build ids of the images that are `used`.
raw_sections sections_for_excerpt(const raw_sections& all_of_them, std::span<const image* const> used,
                                  std::endian order);

} // namespace opsift::perf
