// Reads a source file, and holds it against the binaries that were compiled from it.
#pragma once

#include "libpp/format/common/source_text.h"
#include "libpp/image/find/source_catalog.h"
#include "libutil++/ids.h"

#include <span>

namespace opsift {

// Text that fails a checksum is withheld. Without one, a file that is newer than its binary draws a doubt.
// A file of more than `largest` bytes counts as unreadable.
source_text read_source(const std::string& path, std::span<const source_mention> mentions,
                        u64 largest = u64{1} << 30);

} // namespace opsift
