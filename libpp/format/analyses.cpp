#include "libpp/format/analyses.h"

#include "libpp/report/breakdown.h"
#include "libpp/report/costs.h"

#include <fmt/core.h>

namespace opsift {
namespace {

std::string_view unit_of(bool by_period) {
    return by_period ? "period" : "samples";
}

void write_block(const event_breakdown& block, output& out) {
    const u64 total = block.event.weight(block.event.total);
    const auto write_row = [&](std::string_view indent, std::string_view label, const cost& value) {
        const u64 weight = block.event.weight(value);
        out.write(fmt::format("{}{:<{}}{:10} {:6.2f}%\n", indent, label, 14 - indent.size(), weight,
                              percent_of(weight, total)));
    };
    out.write(
        fmt::format("Breakdown ({}): {} {}\n", block.event.name, total, unit_of(block.event.by_period)));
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
    for (const event_breakdown& block : break_down(built))
        write_block(block, out);
}

void write_cover_sets(const report& built, output& out) {
    for (const cover_set& cover : built.covers)
        out.write(fmt::format("Cover set ({}): {} of {} symbols reach {}% ({} of {} {}, {:.2f}%)\n",
                              cover.event, cover.symbols, cover.all_symbols, cover.percent, cover.weight,
                              cover.total, unit_of(cover.by_period), percent_of(cover.weight, cover.total)));
}

} // namespace opsift
