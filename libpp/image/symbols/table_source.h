// A source of nothing but symbols.
#pragma once

#include "libpp/image/symbols/symbol_table.h"

namespace opsift {

// An offset plus a constant is an address in its table. With no table, it is the source of an image that
// has no symbols.
class table_source : public symbol_source {
public:
    table_source() = default;
    table_source(symbol_table table, u64 origin) : table_(std::move(table)), origin_(origin) {}

    u32 symbol_count() const override { return table_.size(); }
    symbol_entry symbol(u32 index) const override {
        return {table_[index].name, table_[index].address, table_[index].size};
    }
    void find(std::span<const u64> offsets, std::span<u32> symbols) const override {
        table_.find(offsets, symbols, [origin = origin_](u64 offset) { return origin + offset; });
    }
    u64 address_of(u64 offset) const override { return origin_ + offset; }

private:
    symbol_table table_;
    u64 origin_ = 0;
};

} // namespace opsift
