#include "libpp/image/symbols/symbol_table.h"

#include "libutil++/parallel.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace opsift {

symbol_table::symbol_table(std::vector<table_symbol> symbols, alias_rule is_better)
    : symbols_(std::move(symbols)) {
    if (symbols_.empty())
        return;
    lowest_ = nowhere;
    u64 highest = 0;
    bool has_true_sizes = false;
    for (const table_symbol& symbol : symbols_) {
        lowest_ = std::min(lowest_, symbol.address);
        highest = std::max(highest, symbol.address);
        has_true_sizes |= symbol.has_true_size;
    }
    shift_ = std::min<unsigned>(std::bit_width((highest - lowest_) / symbols_.size() / 2), 63);
    last_bucket_ = static_cast<size_t>((highest - lowest_) >> shift_);

    sort();
    keep_best_aliases(is_better);
    size_ = static_cast<u32>(extents_.size());
    if (size_ != symbols_.size())
        count_buckets<extent>(extents_);
    extents_.resize(size_ + probes, {nowhere, 0, 0});
    cut_overlaps(has_true_sizes);
}

template <class Item>
void symbol_table::count_buckets(std::span<const Item> items) {
    bucket_starts_.assign(last_bucket_ + 2, 0);
    for (const Item& item : items)
        ++bucket_starts_[bucket_of(item.address) + 1];
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

void symbol_table::sort() {
    constexpr size_t look_ahead = 16;
    constexpr u32 crowded = 16;
    count_buckets<table_symbol>(symbols_);
    const size_t count = symbols_.size();
    reserve_populated(workers{1}, extents_, count + probes);
    extents_.resize(count);
    const auto next_place = [&](size_t index) -> u32& {
        return bucket_starts_[bucket_of(symbols_[std::min(index, count - 1)].address)];
    };
    for (size_t index = 0; index < count; ++index) {
        __builtin_prefetch(&next_place(index + 2 * look_ahead));
        __builtin_prefetch(extents_.data() + next_place(index + look_ahead));
        extents_[next_place(index)++] = {symbols_[index].address, symbols_[index].size,
                                         static_cast<u32>(index)};
    }

    // Each start has moved to its bucket's end.
    u32 begin = 0;
    for (u32& bound : bucket_starts_) {
        if (bound - begin > crowded)
            std::ranges::sort(extents_.begin() + begin, extents_.begin() + bound, {}, &extent::address);
        std::swap(begin, bound);
    }
    // Now no extent is far from its place.
    for (size_t next = 1; next < count; ++next)
        for (size_t at = next; at > 0 && extents_[at].address < extents_[at - 1].address; --at)
            std::swap(extents_[at], extents_[at - 1]);
}

void symbol_table::keep_best_aliases(alias_rule is_better) {
    size_t last = 0;
    for (size_t at = 1; at < extents_.size(); ++at) {
        const extent next = extents_[at];
        extent& kept = extents_[last];
        if (next.address != kept.address) {
            extents_[++last] = next;
            continue;
        }
        const bool has_true_size = symbols_[kept.symbol].has_true_size && symbols_[next.symbol].has_true_size;
        if (is_better(symbols_[next.symbol], symbols_[kept.symbol]))
            kept.symbol = next.symbol;
        kept.size = std::max(kept.size, next.size);
        symbols_[kept.symbol].has_true_size = has_true_size;
    }
    extents_.resize(last + 1);
}

// Most tables have no true sizes, and then the symbols need not be visited out of order.
void symbol_table::cut_overlaps(bool has_true_sizes) {
    std::vector<remainder> enclosing; // the innermost last
    for (u32 index = 0; index < size_; ++index) {
        extent& entry = extents_[index];
        const u64 next = extents_[index + 1].address;
        u64 end = entry.address + std::min<u64>(entry.size, nowhere - entry.address);
        if (has_true_sizes && end > next && symbols_[entry.symbol].has_true_size)
            enclosing.push_back({next, end, index});
        end = std::min(end, next);
        entry.size = static_cast<u32>(end - entry.address);
        while (!enclosing.empty() && end < next) {
            const remainder outer = enclosing.back();
            if (outer.end > end) {
                remainders_.push_back({end, std::min(outer.end, next), outer.index});
                end = remainders_.back().end;
            }
            if (outer.end <= next)
                enclosing.pop_back();
        }
    }
}

u32 symbol_table::find_slowly(u64 address) const {
    if (address < lowest_)
        return symbol_source::uncovered;
    const size_t bucket = bucket_of(address);
    const auto after = std::ranges::upper_bound(extents_.begin() + bucket_starts_[bucket],
                                                extents_.begin() + bucket_starts_[bucket + 1], address, {},
                                                &extent::address);
    if (address - after[-1].address < after[-1].size)
        return static_cast<u32>(after - extents_.begin() - 1);
    const auto outer = std::ranges::upper_bound(remainders_, address, {}, &remainder::end);
    return outer != remainders_.end() && outer->address <= address ? outer->index : symbol_source::uncovered;
}

void symbol_table::find_batch(std::span<const u64> addresses, u32* found) const {
    if (size_ == 0) {
        std::fill_n(found, addresses.size(), symbol_source::uncovered);
        return;
    }
    // The first pass leaves in `found` the last extent before each address's bucket.
    for (size_t at = 0; at < addresses.size(); ++at)
        found[at] = std::max<u32>(bucket_starts_[bucket_of(addresses[at])], 1) - 1;
    for (size_t at = 0; at < addresses.size(); ++at) {
        __builtin_prefetch(&extents_[found[at]]);
        __builtin_prefetch(&extents_[found[at] + probes]);
    }
    for (size_t at = 0; at < addresses.size(); ++at) {
        const u64 address = addresses[at];
        const extent* before = &extents_[found[at]];
        u32 index = found[at];
#pragma GCC unroll 4
        for (size_t probe = 1; probe <= probes; ++probe)
            index += static_cast<u32>(before[probe].address <= address);
        const extent& guess = extents_[index];
        found[at] = address - guess.address < guess.size ? index : find_slowly(address);
    }
}

} // namespace opsift
