#include "libpp/format/text/analyses.h"

#include "libpp/format/common/amount.h"
#include "libpp/report/analysis/breakdown.h"
#include "libpp/report/costs.h"
#include "libutil++/strings.h"

#include <fmt/core.h>

namespace opsift {
namespace {

std::string_view unit_of(const measure& counted) {
    return counted.by_period ? "period" : "samples";
}

void write_block(const measure& counted, u64 total, const event_breakdown& block, output& out) {
    const auto write_row = [&](std::string_view indent, std::string_view label, const cost& value) {
        const u64 weight = counted.weight(value);
        out.write(fmt::format("{}{:<{}}{:>10} {:6.2f}%\n", indent, label, 14 - indent.size(),
                              amount_string(weight, counted.counted.decimals), percent_of(weight, total)));
    };
    out.write(fmt::format("Breakdown ({}): {} {}\n", on_one_line(counted.name),
                          amount_string(total, counted.counted.decimals), unit_of(counted)));
    for (size_t kind = 0; kind < block.kinds.size(); ++kind) {
        write_row("", code_kind_names[kind], block.kinds[kind]);
        if (static_cast<code_kind>(kind) != code_kind::jit ||
            block.kinds[kind] == block.tiers[static_cast<size_t>(jit_tier::unmarked)])
            continue;
        for (size_t tier = 0; tier < block.tiers.size(); ++tier)
            if (!block.tiers[tier].is_zero())
                write_row("  ", jit_tier_names[tier], block.tiers[tier]);
    }
}

} // namespace

void write_breakdown(const report& built, const format_options& /*options*/, output& out) {
    const auto blocks = break_down(built);
    for (const measure_id of : measures_by_name(built)) {
        const measure& counted = built.measures[of];
        write_block(counted, counted.weight(built.total_of(counted)), blocks[of], out);
    }
}

void write_cover_sets(const report& built, output& out) {
    for (const cover_set& cover : built.covers) {
        const measure& counted = built.measures[cover.of];
        out.write(fmt::format("Cover set ({}): {} of {} symbols reach {}% ({} of {} {}, {:.2f}%)\n",
                              on_one_line(counted.name), cover.symbols, cover.all_symbols, cover.percent,
                              amount_string(cover.weight, counted.counted.decimals),
                              amount_string(cover.total, counted.counted.decimals), unit_of(counted),
                              percent_of(cover.weight, cover.total)));
    }
}

} // namespace opsift
