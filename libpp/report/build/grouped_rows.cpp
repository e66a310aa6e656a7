// --by. The threads and CPUs that were classes become values of rows, and a class is left for each measure.
#include "libpp/report/build/passes.h"
#include "libpp/report/costs.h"
#include "libpp/report/key_text.h"
#include "libpp/report/stacks/group_costs.h"
#include "libpp/report/task_names.h"
#include "libutil++/hash.h"
#include "libutil++/key_sort.h"

namespace opsift {
namespace {

// Symbols that read alike are one value, whatever image they are in.
id_vector<symbol_id, symbol_id> pair_by_name(const report& built, const symbol_filter& filter, bool is_key) {
    text_map<std::string_view, symbol_id> firsts;
    id_vector<symbol_id, symbol_id> same;
    for (const symbol_id id : built.symbols.ids())
        same.add(!filter.passes(index_of(id)) ? no<symbol_id>
                 : is_key                     ? firsts.try_emplace(built.symbols[id].name, id).first->second
                                              : id);
    return same;
}

std::vector<group_values> values_of(const report& built, const std::vector<group>& groups) {
    const task_names names(built);
    std::vector<group_values> values;
    values.reserve(groups.size());
    for (const group& each : groups) {
        const profile_class& of = built.classes[each.of];
        values.push_back({of.tgid, of.tid, of.cpu, of.comm, of.input, of.window, each.line,
                          names.of(each.of, of.tid), names.of(each.of, of.tgid)});
    }
    return values;
}

// The classes are numbered as they will be once they are merged.
std::vector<id_vector<class_id, cost>> totals_by_window(const report& built) {
    std::vector totals(built.source->windows.size(), id_vector<class_id, cost>(built.measures.size()));
    if (!totals.empty())
        for (const class_id of : built.classes.ids())
            totals[built.classes[of].window][static_cast<class_id>(built.classes[of].measure)] +=
                built.totals[of];
    return totals;
}

// Returns what became of each class.
id_vector<class_id, class_id> merge_classes(report& built) {
    id_vector<class_id, class_id> merged(built.classes.size());
    id_vector<class_id, profile_class> classes;
    id_vector<class_id, cost> totals;
    for (measure& summed : built.measures) {
        const profile_class& first = built.classes[summed.classes.front()];
        const class_id id = classes.add({.measure = first.measure,
                                         .event = first.event,
                                         .family = first.family,
                                         .count = summed.counted.count,
                                         .unit_mask = first.unit_mask,
                                         .app = first.app,
                                         .counted = first.counted});
        totals.add(built.total_of(summed));
        for (const class_id of : std::exchange(summed.classes, {id}))
            merged[of] = id;
    }
    built.classes = std::move(classes);
    built.totals = std::move(totals);
    return merged;
}

void replace_rows(const group_table& table, bool is_inclusive, report& built) {
    const id_vector<class_id, class_id> merged = merge_classes(built);
    built.rows.clear();
    built.costs.clear();
    built.summary.reset();
    built.details.reset();
    built.stacks.reset();
    if (is_inclusive)
        built.inclusive.emplace();
    else // as in any report, the symbol filters then change the totals
        std::ranges::fill(built.totals, cost{});

    class_sums self(built.classes.size());
    class_sums inclusive(built.classes.size());
    auto next = table.costs.begin();
    for (const group& each : table.groups) {
        for (; next != table.costs.end() && next->group == built.rows.size(); ++next) {
            self.add(merged[next->of], next->self);
            inclusive.add(merged[next->of], next->inclusive);
            if (!is_inclusive)
                built.totals[merged[next->of]] += next->self;
        }
        built.rows.push_back({each.app, each.image, each.symbol, self.take(built.costs)});
        if (is_inclusive)
            built.inclusive->push_back(inclusive.take(built.costs));
    }
}

// Sorts the rows that are shown: by --sort, by the weight in each event, and then by the keys.
class group_sorter {
public:
    group_sorter(const report& built, const order_options& options) : built_(built), options_(options) {
        for (const order_key key : options.keys) {
            if (key == order_key::sample)
                add_weights();
            else if (const std::optional<group_key> same = group_key_of(key);
                     same && built.grouping->by.has(*same))
                add(*same);
        }
        add_weights();
        for (const group_key key : built.grouping->by.keys)
            add(key);
        for (sort_key& key : keys_)
            key.is_falling = key.is_falling != options.is_reversed;
        if (!built.source->windows.empty())
            keys_.insert(keys_.begin(), {.number = [this](u32 at) { return values_at(at).window; }});
    }

    std::vector<u32> sorted(workers pool) const { return sorted_by_keys(pool, built_.shown, keys_); }

private:
    const row& row_at(u32 at) const { return built_.rows[built_.shown[at]]; }
    const group_values& values_at(u32 at) const { return built_.keys_of(row_at(at)); }

    void add_weights() {
        for (const class_id of : built_.classes.ids())
            keys_.push_back({.number =
                                 [this, of](u32 at) {
                                     return built_.weight(
                                         of, built_.cost_in(built_.ranked_costs(row_at(at)), of));
                                 },
                             .is_falling = true});
    }

    void add(group_key key) {
        using enum group_key;
        const auto text = [this, key](u32 at) { return key_text(built_, row_at(at), key); };
        if (key == tid || key == tgid || key == cpu) {
            keys_.push_back(
                {.number = [this, key](u32 at) { return static_cast<u32>(values_at(at).id(key)); }});
            return;
        }
        if (is_path(key) && !options_.long_filenames)
            keys_.push_back({.text = [text](u32 at) { return base_name(text(at)); }});
        keys_.push_back({.text = text});
        if (key == image)
            keys_.push_back({.text = [this](u32 at) {
                return std::string_view(built_.image_of(row_at(at).image).build_id);
            }});
        if (key == file || key == line)
            keys_.push_back({.number = [this](u32 at) { return values_at(at).line.line; }});
    }

    const report& built_;
    const order_options& options_;
    std::vector<sort_key> keys_;
};

} // namespace

void group_rows(const query& asked, const symbol_filter& filter, report& built) {
    const group_pairing pairing{.same_symbol = pair_by_name(built, filter, asked.by.has(group_key::symbol))};
    const group_table table = cost_groups(built, asked.by, pairing, asked.pool);
    built.grouping = {asked.by, values_of(built, table.groups), totals_by_window(built)};
    replace_rows(table, asked.by.is_inclusive, built);
    built.shown.clear();
    const auto& by_window = built.grouping->window_totals;
    for (u32 index = 0; index < built.rows.size(); ++index) {
        const row& entry = built.rows[index];
        const auto& totals = by_window.empty() ? built.totals : by_window[built.keys_of(entry).window];
        if (reaches(built, built.ranked_costs(entry), asked.threshold,
                    [&](class_id of) { return totals[of]; }))
            built.shown.push_back(index);
    }
    built.shown = group_sorter(built, asked.order).sorted(asked.pool);
}

} // namespace opsift
