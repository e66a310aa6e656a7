#include "libpp/format/text/text_formats.h"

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

} // namespace

void write_breakdown(const report& built, const format_options& options, output& out) {
    const auto blocks = break_down(built);
    for (const measure_id of : measures_by_name(built)) {
        const measure& counted = built.measures[of];
        const u64 total = counted.weight(built.total_of(counted));
        out.write(fmt::format("Breakdown ({}): {} {}\n", on_one_line(counted.name),
                              amount_string(total, counted.counted.decimals), unit_of(counted)));
        for (const auto& [name, value, is_tier] : blocks[of]) {
            const double percent = percent_of(counted.weight(value), total);
            out.write(fmt::format("{:<14}{:>10} {}\n", (is_tier ? "  " : "") + std::string(name),
                                  amount_string(counted.weight(value), counted.counted.decimals),
                                  options.display.paint_share(fmt::format("{:6.2f}%", percent), percent)));
        }
    }
}

void write_cover_sets(const report& built, const format_options& options, output& out) {
    for (const cover_set& cover : built.covers) {
        const measure& counted = built.measures[cover.of];
        out.write(options.display.wrap(
            fmt::format("Cover set ({}): {} of {} symbols reach {}% ({} of {} {}, {:.2f}%)\n",
                        on_one_line(counted.name), cover.symbols, cover.all_symbols, cover.percent,
                        amount_string(cover.weight, counted.counted.decimals),
                        amount_string(cover.total, counted.counted.decimals), unit_of(counted),
                        percent_of(cover.weight, cover.total))));
    }
}

} // namespace opsift
