// objdump's disassembly of the symbols that a report shows, with each instruction's samples in the margin.
#pragma once

#include "libpp/annotate/listing.h"
#include "libutil++/diagnostics.h"
#include "libutil++/files/output.h"

namespace opsift {

class image_library;

struct objdump_options {
    std::string program = "objdump";
    bool mixes_source = false;
    std::vector<std::string> parameters;
};

// `samples` needs symbols and details. Returns false if objdump failed for any image; the messages say why.
bool write_assembly(const report& samples, image_library& images, const objdump_options& objdump,
                    const listing_options& options, output& out, diagnostics& messages);

} // namespace opsift
