// Symbols sorted by address, one to an address, with a lookup in constant time.
//
// The span of addresses is cut into about as many equal buckets as there are symbols. Counting the symbols
// of each bucket sorts them in one pass, and the same counts are the index: a lookup reads its bucket's
// bounds and looks at the one or two symbols between them. Crowded buckets fall back on binary search.
#pragma once

#include "libpp/model/symbols.h"

#include <span>
#include <vector>

namespace opsift {

// From the most to the least preferred among aliases.
enum class symbol_binding : u32 { global, weak, local, invented };

struct table_symbol {
    static constexpr u32 most_ordinals = u32{1} << 29;
    static constexpr u64 largest_size = ~u32{0};

    u64 address;
    const char* name; // ends in a NUL; borrowed
    u32 size;         // the most that it may cover; in a table, what it covers up to the next symbol
    u32 ordinal : 29; // its place in the tables that it came from
    symbol_binding binding : 2;
    bool has_true_size : 1; // so that it goes on after a symbol nested in it
};

// A size as a table_symbol can hold it.
constexpr u32 capped_size(u64 size) {
    return static_cast<u32>(std::min(size, table_symbol::largest_size));
}

class symbol_table {
public:
    // Says whether `left` is the better name of two at one address. It must be a total order.
    using alias_rule = bool (*)(const table_symbol& left, const table_symbol& right);

    symbol_table() = default;
    symbol_table(std::vector<table_symbol> symbols, alias_rule is_better);

    u32 size() const { return size_; }
    table_symbol operator[](u32 index) const {
        table_symbol symbol = symbols_[extents_[index].symbol];
        symbol.size = extents_[index].size;
        return symbol;
    }

    u64 address_of(u32 index) const { return extents_[index].address; }
    u64 end_of(u32 index) const { return extents_[index].address + extents_[index].size; }

    // What it was made from, with all the aliases.
    std::span<const table_symbol> all_symbols() const { return symbols_; }

    // Makes a symbol stop at an address that it covers.
    void cut(u32 index, u64 end) { extents_[index].size = static_cast<u32>(end - extents_[index].address); }

    // For a caller that goes through the symbols in order: their names lie in another.
    [[gnu::always_inline]] void prefetch_after(u32 index) const {
        if (index + 24 < size_) {
            __builtin_prefetch(&symbols_[extents_[index + 24].symbol]);
            const char* name = symbols_[extents_[index + 12].symbol].name;
            __builtin_prefetch(name);
            __builtin_prefetch(name + 64);
        }
    }

    // The symbol that covers an address, or symbol_source::uncovered.
    u32 find(u64 address) const {
        u32 found = 0;
        find_batch({&address, 1}, &found);
        return found;
    }

    // The same for each offset. `locate` turns one into an address, or into `nowhere`.
    static constexpr u64 nowhere = ~u64{0};
    template <class Locate>
    void find(std::span<const u64> offsets, std::span<u32> found, Locate locate) const {
        u64 addresses[batch_size];
        for (size_t first = 0; first < offsets.size(); first += batch_size) {
            const size_t count = std::min(batch_size, offsets.size() - first);
            for (size_t at = 0; at < count; ++at)
                addresses[at] = locate(offsets[first + at]);
            find_batch({addresses, count}, &found[first]);
        }
    }

private:
    static constexpr size_t batch_size = 32;

    // So many extents are compared without a branch, whose misses would cost more than all the rest.
    static constexpr size_t probes = 3;

    // All that sorting and lookups touch, so that more of it stays in the cache.
    struct extent {
        u64 address;
        u32 size;
        u32 symbol;
    };
    // What a symbol covers after the end of one nested in it.
    struct remainder {
        u64 address;
        u64 end;
        u32 index;
    };

    size_t bucket_of(u64 address) const {
        return static_cast<size_t>(std::min<u64>((address - lowest_) >> shift_, last_bucket_));
    }
    template <class Item>
    void count_buckets(std::span<const Item> items);
    void sort();
    void keep_best_aliases(alias_rule is_better);
    void cut_overlaps(bool has_true_sizes);
    u32 find_slowly(u64 address) const;
    void find_batch(std::span<const u64> addresses, u32* found) const;

    std::vector<table_symbol> symbols_; // as they came
    std::vector<extent> extents_;       // followed by `probes` that lie nowhere
    std::vector<remainder> remainders_;
    std::vector<u32> bucket_starts_; // and the end of the last bucket
    u32 size_ = 0;
    u64 lowest_ = 0;
    unsigned shift_ = 0;
    size_t last_bucket_ = 0;
};

} // namespace opsift
