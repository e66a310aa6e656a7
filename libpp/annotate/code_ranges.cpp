#include "libpp/annotate/code_ranges.h"

#include "libpp/image/elf/elf_file.h"

#include <algorithm>

namespace opsift {
namespace {

std::vector<u64> symbol_bounds(const symbol_source& source) {
    std::vector<u64> bounds;
    for (u32 index = 0; index < source.symbol_count(); ++index) {
        const symbol_entry entry = source.symbol(index);
        bounds.insert(bounds.end(), {entry.address, entry.address + entry.size});
    }
    std::ranges::sort(bounds);
    return bounds;
}

void add_gaps(const report& samples, const row& entry, const symbol_source& symbols, const elf_file& binary,
              std::vector<code_range>& ranges) {
    const std::vector<u64> bounds = symbol_bounds(symbols);
    for (std::span<const detail> left = samples.details_of(entry); !left.empty();) {
        const u64 shown = left.front().address;
        const u64 address = symbols.symbol_count() == 0 ? symbols.address_of(shown) : shown;
        size_t taken = 1;
        if (const elf_section* section = binary.code_section_at(address)) {
            code_range gap{section->address, section->address + section->size, &entry, {}, address - shown};
            const auto above = std::ranges::upper_bound(bounds, address);
            if (above != bounds.begin())
                gap.begin = std::max(gap.begin, above[-1]);
            if (above != bounds.end())
                gap.end = std::min(gap.end, *above);
            while (taken < left.size() && left[taken].address + gap.bias < gap.end)
                ++taken;
            gap.details = left.first(taken);
            ranges.push_back(gap);
        }
        left = left.subspan(taken);
    }
}

} // namespace

std::vector<code_range> find_code_ranges(const report& samples, std::span<const row* const> rows,
                                         const symbol_source& symbols, const elf_file& binary) {
    std::vector<code_range> ranges;
    for (const row* entry : rows) {
        const symbol& named = samples.symbols[entry->symbol];
        if (named.kind == symbol_kind::named)
            ranges.push_back({named.address, named.address + named.size, entry, samples.details_of(*entry)});
        else
            add_gaps(samples, *entry, symbols, binary, ranges);
    }
    return ranges;
}

} // namespace opsift
