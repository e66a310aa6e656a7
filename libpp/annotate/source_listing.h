// Source files with each line's samples in the margin.
#pragma once

#include "libpp/annotate/listing.h"
#include "libpp/annotate/source_files.h"
#include "libutil++/diagnostics.h"
#include "libutil++/files/output.h"

#include <functional>

namespace opsift {

// Both warn of files that cannot be read or have changed. `threshold` is only for the banner.

// The banner, and then each file's summary and lines. With a context, the files without text come last, and
// have one line each.
void write_sources(const report& samples, std::span<const source_file> files, const listing_options& options,
                   double threshold, output& out, diagnostics& messages);

// Each file by itself, with the summary and the banner last, so that its lines keep their numbers.
// `save` is called from any thread.
void write_sources_apart(const report& samples, std::span<const source_file> files,
                         const listing_options& options, double threshold,
                         const std::function<void(const source_file&, std::string_view)>& save,
                         diagnostics& messages);

} // namespace opsift
