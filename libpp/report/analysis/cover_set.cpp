#include "libpp/report/analysis/cover_set.h"

#include "libpp/report/costs.h"

namespace opsift {
namespace {

struct weighted_row {
    u32 row;
    u64 weight;
};

// The rows behind the totals, in the report's order.
std::vector<u32> counted_rows(const report& built) {
    std::vector<u32> rows = built.shown;
    if (!built.inclusive)
        return rows;
    // There, rows that -i and -e hide still count.
    std::vector<bool> is_shown(built.rows.size());
    for (const u32 index : rows)
        is_shown[index] = true;
    for (u32 index = 0; index < built.rows.size(); ++index)
        if (!is_shown[index])
            rows.push_back(index);
    return rows;
}

// For each measure, the rows that have some of it.
id_vector<measure_id, std::vector<weighted_row>> weigh_rows(const report& built) {
    id_vector<measure_id, std::vector<weighted_row>> of_measure(built.measures.size());
    for (const u32 index : counted_rows(built))
        for (const class_cost& entry : built[built.rows[index].costs]) {
            const u64 weight = built.weight(entry);
            std::vector<weighted_row>& rows = of_measure[built.classes[entry.of].measure];
            if (!rows.empty() && rows.back().row == index)
                rows.back().weight += weight;
            else
                rows.push_back({index, weight});
        }
    return of_measure;
}

} // namespace

void keep_cover_sets(const exact_share& wanted, double threshold, report& built) {
    auto of_measure = weigh_rows(built);
    std::vector<bool> is_kept(built.rows.size());
    for (const measure_id of : measures_by_name(built)) {
        const measure& counted = built.measures[of];
        std::vector<weighted_row>& rows = of_measure[of];
        std::ranges::stable_sort(rows, std::greater(), &weighted_row::weight);
        cover_set cover{.of = of,
                        .percent = wanted.text(),
                        .all_symbols = rows.size(),
                        .total = counted.weight(built.total_of(counted))};
        const u64 target = wanted.least_part_of(cover.total);
        for (; cover.weight < target && cover.symbols < rows.size(); ++cover.symbols) {
            cover.weight += rows[cover.symbols].weight;
            is_kept[rows[cover.symbols].row] = true;
        }
        built.covers.push_back(std::move(cover));
    }
    std::erase_if(built.shown, [&](u32 index) {
        const row& entry = built.rows[index];
        return !is_kept[index] || !reaches(built, built.ranked_costs(entry), threshold);
    });
}

} // namespace opsift
