#include "libpp/report/analysis/cover_set.h"

#include "libpp/report/costs.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

struct weighted_row {
    u32 row;
    u64 weight;
};

// The rows behind the totals, in the report's order.
std::vector<u32> counted_rows(const report& built) {
    std::vector<u32> rows = built.shown;
    if (!built.has.inclusive)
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

std::optional<exact_share> exact_share::parse(std::string_view text) {
    text.remove_suffix(text.ends_with('%') ? 1 : 0);
    std::string_view fraction = text;
    const std::string_view integer = take_until(fraction, '.');
    const std::optional<u64> percent = integer.empty() ? 0 : parse_number(integer);
    const bool has_fraction = fraction.find_first_not_of('0') != std::string_view::npos;
    if (!percent || fraction.find_first_not_of("0123456789") != std::string_view::npos ||
        *percent > (has_fraction ? 99 : 100) || (*percent == 0 && !has_fraction))
        return std::nullopt;
    exact_share share;
    share.text_ = text;
    if (*percent != 100)
        share.digits_ = std::to_string(100 + *percent).substr(1).append(fraction);
    return share;
}

// Long multiplication from the last digit, in steps that cannot overflow.
u64 exact_share::least_part_of(u64 total) const {
    if (digits_.empty())
        return total;
    u64 part = 0;
    bool has_remainder = false;
    for (size_t at = digits_.size(); at-- > 0;) {
        const auto digit = static_cast<u64>(digits_[at] - '0');
        const u64 units = part % 10 + digit * (total % 10);
        has_remainder |= units % 10 != 0;
        part = part / 10 + digit * (total / 10) + units / 10;
    }
    return part + (has_remainder ? 1 : 0);
}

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
        return !is_kept[index] ||
               !reaches(built, built.has.inclusive ? entry.inclusive : entry.costs, threshold);
    });
}

} // namespace opsift
