// Which stretches of a binary to disassemble. They are chosen by address, since a stripped binary, or one
// whose symbols are in a debug file, gives objdump no labels to go by.
#pragma once

#include "libpp/report/report.h"

#include <span>
#include <vector>

namespace opsift {

class elf_file;

struct code_range {
    u64 begin = 0;
    u64 end = 0;
    const row* entry = nullptr;
    std::span<const detail> details; // those of the row that lie in the range
    u64 bias = 0; // what to add to their addresses, which are offsets in an image without symbols
};

// In the order of `rows`, which are of one image. A symbol gives its own range. Samples that no symbol covers
// give each gap between symbols that holds some; those that are in no code section give none.
std::vector<code_range> find_code_ranges(const report& samples, std::span<const row* const> rows,
                                         const symbol_source& symbols, const elf_file& binary);

} // namespace opsift
