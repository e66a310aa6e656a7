#include "libpp/compare/difference.h"

#include "libpp/report/costs.h"
#include "libutil++/key_sort.h"

#include <cmath>
#include <tuple>

namespace opsift {
namespace {

auto pairing_key(const report& owner, const row& entry) {
    const symbol& named = owner.symbols[entry.symbol];
    return std::tuple<std::string_view, std::string_view, std::string_view>(
        owner.image_of(entry.image).name, owner.image_of(entry.app).name, named.raw_name);
}

// By identity, and namesakes by address.
std::vector<const row*> by_identity(const report& owner, workers pool) {
    const auto row_at = [&](u32 at) -> const row& { return owner.rows[owner.shown[at]]; };
    const std::vector<sort_key> keys{
        {.text = [&](u32 at) { return std::get<0>(pairing_key(owner, row_at(at))); }},
        {.text = [&](u32 at) { return std::get<1>(pairing_key(owner, row_at(at))); }},
        {.text = [&](u32 at) { return std::get<2>(pairing_key(owner, row_at(at))); }},
        {.number = [&](u32 at) { return owner.symbols[row_at(at).symbol].address; }},
    };
    std::vector<const row*> rows;
    for (const u32 at : sort_by_keys(pool, owner.shown.size(), keys))
        rows.push_back(&row_at(at));
    return rows;
}

std::vector<row_pair> pair_rows(const report& before, const report& after, workers pool) {
    const std::vector<const row*> olds = by_identity(before, pool);
    const std::vector<const row*> news = by_identity(after, pool);
    std::vector<row_pair> pairs;
    auto next = news.begin();
    for (const row* old : olds) {
        for (; next != news.end() && pairing_key(after, **next) < pairing_key(before, *old); ++next)
            pairs.push_back({nullptr, *next});
        const bool is_paired = next != news.end() && pairing_key(after, **next) == pairing_key(before, *old);
        pairs.push_back({old, is_paired ? *next++ : nullptr});
    }
    for (; next != news.end(); ++next)
        pairs.push_back({nullptr, *next});
    return pairs;
}

double share_in(const report& owner, const row* entry, class_id of) {
    if (entry == nullptr)
        return 0;
    const cost value = owner.cost_in(owner.ranked_costs(*entry), of);
    return share(owner.weight(of, value), owner.total_weight(of));
}

} // namespace

share_change difference::change_of(const row_pair& pair, class_id of) const {
    const double old_share = share_in(*before, pair.before, of);
    const double new_share = share_in(*after, pair.after, of);
    if (pair.before && pair.after && old_share != 0)
        return {.percent = (new_share - old_share) / old_share * 100};
    if (pair.before && pair.after)
        return {new_share != 0 ? share_change::kind::appeared : share_change::kind::changed};
    // A row of one side only is marked up to its last class with samples, only to match OProfile.
    const auto [owner, entry] = shown_side(pair);
    const std::span<const class_cost> costs = (*owner)[owner->ranked_costs(*entry)];
    if (costs.empty() || of > costs.back().of)
        return {};
    return {pair.after ? share_change::kind::appeared : share_change::kind::vanished};
}

difference compare_shares(const report& before, const report& after, const query& options) {
    difference result{&before, &after};
    std::vector<row_pair> pairs = pair_rows(before, after, options.pool);
    std::erase_if(pairs, [&](const row_pair& pair) {
        const share_change change = result.change_of(pair, class_id{});
        return change.is == share_change::kind::changed && std::abs(change.percent) < options.threshold;
    });
    // Of two rows that tie, the one that is gone comes first.
    std::ranges::stable_partition(pairs, [](const row_pair& pair) { return pair.after == nullptr; });

    std::vector<row_ref> shown;
    shown.reserve(pairs.size());
    for (const row_pair& pair : pairs)
        shown.push_back(result.shown_side(pair));
    for (const u32 position : order_rows(shown, options.order, options.pool))
        result.rows.push_back(pairs[position]);
    return result;
}

} // namespace opsift
