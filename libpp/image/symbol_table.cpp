#include "libpp/image/symbol_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace opsift {
namespace {

u64 end_of(const table_symbol& symbol) {
    return symbol.address + std::min<u64>(symbol.size, symbol_table::nowhere - symbol.address);
}

} // namespace

symbol_table::symbol_table(std::vector<table_symbol> symbols, alias_rule is_better)
    : symbols_(std::move(symbols)) {
    if (symbols_.empty())
        return;
    const auto [low, high] = std::ranges::minmax_element(symbols_, {}, &table_symbol::address);
    lowest_ = low->address;
    const u64 span = high->address - lowest_;
    shift_ = std::min<unsigned>(std::bit_width(span / symbols_.size()), 63);
    last_bucket_ = static_cast<size_t>(span >> shift_);

    if (!std::ranges::is_sorted(symbols_, {}, &table_symbol::address))
        sort();
    keep_best_aliases(is_better);
    cut_overlaps();
    count_buckets();
}

void symbol_table::count_buckets() {
    bucket_starts_.assign(last_bucket_ + 2, 0);
    for (const table_symbol& symbol : symbols_)
        ++bucket_starts_[bucket_of(symbol.address) + 1];
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

// Sorts the 4-byte positions and then moves each symbol once.
void symbol_table::sort() {
    count_buckets();
    std::vector<u32> order(symbols_.size());
    for (u32 index = 0; index < size(); ++index)
        order[bucket_starts_[bucket_of(symbols_[index].address)]++] = index;

    constexpr size_t look_ahead = 16;
    std::vector<table_symbol> sorted;
    sorted.reserve(order.size());
    for (size_t at = 0; at < order.size(); ++at) {
        __builtin_prefetch(&symbols_[order[std::min(at + look_ahead, order.size() - 1)]]);
        sorted.push_back(symbols_[order[at]]);
    }
    symbols_ = std::move(sorted);

    u32 begin = 0;
    for (const u32 end : bucket_starts_) {
        if (end - begin > 1)
            std::ranges::sort(symbols_.begin() + begin, symbols_.begin() + end, {}, &table_symbol::address);
        begin = end;
    }
}

void symbol_table::keep_best_aliases(alias_rule is_better) {
    size_t last = 0;
    for (size_t at = 1; at < symbols_.size(); ++at) {
        const table_symbol next = symbols_[at];
        table_symbol& kept = symbols_[last];
        if (next.address != kept.address) {
            symbols_[++last] = next;
            continue;
        }
        const u32 size = std::max(kept.size, next.size);
        const bool has_true_size = kept.has_true_size && next.has_true_size;
        if (is_better(next, kept))
            kept = next;
        kept.size = size;
        kept.has_true_size = has_true_size;
    }
    symbols_.resize(last + 1);
}

void symbol_table::cut_overlaps() {
    std::vector<remainder> enclosing; // the innermost last
    for (u32 index = 0; index < size(); ++index) {
        table_symbol& symbol = symbols_[index];
        const u64 next = index + 1 < size() ? symbols_[index + 1].address : nowhere;
        u64 end = end_of(symbol);
        if (end > next) {
            if (symbol.has_true_size)
                enclosing.push_back({next, end, index});
            end = next;
        }
        symbol.size = static_cast<u32>(end - symbol.address);
        while (end < next && !enclosing.empty()) {
            const remainder outer = enclosing.back();
            if (outer.end > end) {
                remainders_.push_back({end, std::min(outer.end, next), outer.symbol});
                end = remainders_.back().end;
            }
            if (outer.end <= next)
                enclosing.pop_back();
        }
    }
}

u32 symbol_table::find(u64 address) const {
    if (symbols_.empty() || address < lowest_)
        return symbol_source::uncovered;
    const size_t bucket = bucket_of(address);
    const auto before = std::ranges::upper_bound(symbols_.begin() + bucket_starts_[bucket],
                                                 symbols_.begin() + bucket_starts_[bucket + 1], address, {},
                                                 &table_symbol::address) -
                        1;
    if (address - before->address < before->size)
        return static_cast<u32>(before - symbols_.begin());
    const auto outer = std::ranges::upper_bound(remainders_, address, {}, &remainder::end);
    return outer != remainders_.end() && outer->address <= address ? outer->symbol : symbol_source::uncovered;
}

void symbol_table::find_batch(std::span<const u64> addresses, u32* found) const {
    if (!symbols_.empty()) {
        for (const u64 address : addresses)
            __builtin_prefetch(&bucket_starts_[bucket_of(address)]);
        for (const u64 address : addresses) {
            const u32 first = bucket_starts_[bucket_of(address)];
            __builtin_prefetch(symbols_.data() + first - (first != 0 ? 1 : 0));
            __builtin_prefetch(symbols_.data() + first);
        }
    }
    for (const u64 address : addresses)
        *found++ = find(address);
}

} // namespace opsift
