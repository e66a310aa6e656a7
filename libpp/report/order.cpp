#include "libpp/report/order.h"

#include "libpp/report/costs.h"
#include "libutil++/key_sort.h"
#include "libutil++/strings.h"

#include <map>
#include <tuple>

namespace opsift {
namespace {

// What the usual keys need of a row, close together.
struct sorted_row {
    u64 weight;
    std::string_view name;
    u32 image, app; // in `paths`
};

class row_keys {
public:
    row_keys(std::span<const row_ref> rows, const order_options& options, workers pool)
        : rows_(rows), options_(options) {
        std::vector<std::string_view> paths; // of all images of the reports
        std::map<const report*, u32> firsts;
        reserve_populated(pool, compact_, rows.size());
        for (const auto& [owner, entry] : rows) {
            const auto [known, is_new] = firsts.try_emplace(owner, paths.size());
            if (is_new)
                for (const image& each : owner->source->images)
                    paths.emplace_back(each.name);
            const u32 first = known->second;
            compact_.push_back({first_class_weight(*owner, owner->ranked_costs(*entry)),
                                listed_name(*owner, owner->symbols[entry->symbol]),
                                first + index_of(entry->image), first + index_of(entry->app)});
        }
        whole_ = rank_texts(pool, paths.size(), [&](u32 at) { return paths[at]; });
        shown_ = options.long_filenames
                     ? whole_
                     : rank_texts(pool, paths.size(), [&](u32 at) { return base_name(paths[at]); });
    }

    std::vector<sort_key> keys() const {
        using enum order_key;
        std::vector<order_key> order = options_.is_nested ? std::vector{app, image} : options_.keys;
        for (const order_key key : {sample, image, app, symbol, debug, vma})
            if (std::ranges::find(order, key) == order.end())
                order.push_back(key);

        std::vector<sort_key> result;
        for (const order_key key : order) {
            add(key, shown_, result);
            // Namesakes must not interleave in a tree.
            if (options_.is_nested && (key == app || key == image))
                add(key, whole_, result);
        }
        for (sort_key& key : result)
            key.is_falling = key.is_falling != options_.is_reversed;
        add(image, whole_, result);
        add(app, whole_, result);
        return result;
    }

private:
    const symbol& symbol_of(u32 at) const { return rows_[at].owner->symbols[rows_[at].entry->symbol]; }

    void add(order_key key, const std::vector<u32>& ranks, std::vector<sort_key>& keys) const {
        switch (key) {
        case order_key::sample:
            keys.push_back({.number = [this](u32 at) { return compact_[at].weight; }, .is_falling = true});
            break;
        case order_key::image:
            keys.push_back({.number = [this, &ranks](u32 at) { return ranks[compact_[at].image]; }});
            break;
        case order_key::app:
            keys.push_back({.number = [this, &ranks](u32 at) { return ranks[compact_[at].app]; }});
            break;
        case order_key::symbol:
            keys.push_back({.text = [this](u32 at) { return compact_[at].name; }});
            break;
        case order_key::debug:
            keys.push_back({.text = [this](u32 at) {
                const std::string_view file = symbol_of(at).start.file_name();
                return options_.long_filenames ? file : base_name(file);
            }});
            keys.push_back({.number = [this](u32 at) { return symbol_of(at).start.line; }});
            break;
        case order_key::vma:
            keys.push_back({.number = [this](u32 at) { return symbol_of(at).address; }});
            break;
        }
    }

    std::span<const row_ref> rows_;
    const order_options& options_;
    std::vector<sorted_row> compact_;
    std::vector<u32> whole_;
    std::vector<u32> shown_;
};

} // namespace

std::vector<u32> order_rows(std::span<const row_ref> rows, const order_options& options, workers pool) {
    const row_keys keys(rows, options, pool);
    return sort_by_keys(pool, rows.size(), keys.keys());
}

bool wins_tie(const report& owner, u32 left, u32 right) {
    const row& first = owner.rows[left];
    const row& second = owner.rows[right];
    if (first.image != second.image && owner.image_of(first.image).name != owner.image_of(second.image).name)
        return owner.image_of(first.image).name < owner.image_of(second.image).name;
    if (first.app != second.app)
        return owner.image_of(first.app).name < owner.image_of(second.app).name;
    const auto key = [&](symbol_id id) {
        return std::tuple(listed_name(owner, owner.symbols[id]), owner.symbols[id].address, id);
    };
    return key(first.symbol) < key(second.symbol);
}

} // namespace opsift
