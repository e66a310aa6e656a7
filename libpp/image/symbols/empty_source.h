// The source of an image that has no symbols.
#pragma once

#include "libpp/model/symbols.h"

#include <algorithm>

namespace opsift {

class empty_source : public symbol_source {
public:
    u32 symbol_count() const override { return 0; }
    symbol_entry symbol(u32 /*index*/) const override { return {}; }
    void find(std::span<const u64> offsets, std::span<u32> symbols) const override {
        std::ranges::fill(symbols.first(offsets.size()), uncovered);
    }
    u64 address_of(u64 offset) const override { return offset; }
};

} // namespace opsift
