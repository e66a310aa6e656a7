#include "libpp/format/text/text_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/report/analysis/breakdown.h"
#include "libpp/report/costs.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

namespace opsift {

void write_breakdown(const report& built, const format_options& options, output& out) {
    const auto blocks = break_down(built);
    for (const measure_id of : measures_by_name(built)) {
        const measure& counted = built.measures[of];
        const u64 total = counted.weight(built.total_of(counted));
        out.write(fmt::format("Breakdown ({}): {} {}\n", on_one_line(counted.name),
                              weight_string(counted, total), weight_title(counted)));
        for (const auto& [name, value, is_tier] : blocks[of]) {
            const double percent = percent_of(counted.weight(value), total);
            out.write(fmt::format("{:<14}{:>10} {}\n", (is_tier ? "  " : "") + std::string(name),
                                  weight_string(counted, counted.weight(value)),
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
                        weight_string(counted, cover.weight), weight_string(counted, cover.total),
                        weight_title(counted), percent_of(cover.weight, cover.total))));
    }
}

} // namespace opsift
