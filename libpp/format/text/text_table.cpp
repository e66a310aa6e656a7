#include "libpp/format/text/text_table.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/percent.h"
#include "libpp/report/costs.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

constexpr size_t address_width = 9;
constexpr size_t samples_width = 9;
constexpr size_t sum_width = 14;
constexpr size_t percent_width = 9;
constexpr size_t sum_percent_width = 11;
constexpr size_t change_width = 10;
constexpr size_t inclusive_width = 11;
constexpr size_t location_width = 28;
constexpr size_t name_width = 25;

} // namespace

// A cell is padded only when the next one starts, so no line ends in spaces.
class text_table::cells {
public:
    explicit cells(text_buffer& text) : text_(text) {}

    text_buffer& next(size_t width) {
        if (width_ != 0)
            text_.fill(width_ - std::min(width_ - 1, text_.size() - start_));
        start_ = text_.size();
        width_ = width;
        return text_;
    }

    void percent(size_t width, u64 part, u64 whole) { write_percent(next(width), share(part, whole) * 100); }

private:
    text_buffer& text_;
    size_t start_ = 0;
    size_t width_ = 0;
};

text_table::text_table(const report& first, std::span<const row_ref> rows, const format_options& options,
                       const difference* changes)
    : options_(options), changes_(changes), classes_(first.classes.size()),
      has_addresses_(options.show_addresses || first.details), has_lines_(first.has_lines),
      has_inclusive_(first.inclusive.has_value()),
      has_apps_(first.has_several_apps || (changes && changes->after->has_several_apps)),
      ratios_(ratio_columns(first)) {
    has_images_ = std::ranges::any_of(rows, [](const row_ref& at) {
        return at.entry->image != at.entry->app &&
               at.owner->image_of(at.entry->image).name != at.owner->image_of(at.entry->app).name;
    });
    // Sorted rows lie all over memory, so the symbols are first looked at in their own order.
    const auto is_wide = [](const symbol& named) { return named.address >> 32 != 0; };
    if (has_addresses_ && (changes || std::ranges::any_of(first.symbols, is_wide)) &&
        std::ranges::any_of(rows,
                            [&](const row_ref& at) { return is_wide(at.owner->symbols[at.entry->symbol]); }))
        address_digits_ = 16;
}

void text_table::write_headings(text_buffer& text) const {
    cells line(text);
    const auto heading = [&](bool is_shown, size_t width, std::string_view title) {
        if (is_shown)
            line.next(width) << title;
    };
    heading(has_addresses_, address_width, "vma");
    for (size_t index = 0; index < classes_; ++index) {
        heading(true, samples_width, "samples");
        heading(options_.accumulated, sum_width, "cum. samples");
        heading(true, percent_width, "%");
        heading(options_.accumulated, sum_percent_width, "cum. %");
        heading(has_inclusive_, inclusive_width, "inclusive");
        heading(has_inclusive_, percent_width, "incl. %");
        heading(changes_ != nullptr, change_width, "diff %");
    }
    for (const ratio_column& column : ratios_)
        line.next(column.width + 2).name(column.pair->title);
    heading(has_lines_, location_width, "linenr info");
    heading(has_images_, name_width, "image name");
    heading(has_apps_, name_width, "app name");
    line.next(name_width) << "symbol name\n";
}

void text_table::write_classes(cells& line, const report& owner, const line_costs& shown, running_sums& sums,
                               const row_pair* pair) const {
    dense_costs costs(owner[shown.costs]);
    dense_costs inclusive(owner[shown.inclusive]);
    const bool is_of_totals = !shown.whole || options_.global_percent;
    dense_costs wholes(owner[shown.whole.value_or(stretch<class_cost>{})]);
    for (const class_id of : owner.classes.ids()) {
        const cost value = costs.take(of);
        const u64 whole = owner.weight(of, is_of_totals ? owner.totals[of] : wholes.take(of));
        const share_change change = pair ? changes_->change_of(*pair, of) : share_change{};
        const bool has_vanished = change.is == share_change::kind::vanished;
        const auto write_share = [&](size_t width, const cost& part) {
            if (has_vanished)
                line.next(width) << "---";
            else
                line.percent(width, owner.weight(of, part), whole);
        };

        const u8 decimals = owner.measure_of(of).counted.decimals;
        write_amount(line.next(samples_width), value.samples, decimals);
        if (options_.accumulated) {
            cost& sum = sums[index_of(of)];
            if (has_vanished)
                line.next(sum_width) << "---";
            else
                write_amount(line.next(sum_width), (sum += value).samples, decimals);
            write_share(percent_width, value);
            write_share(sum_percent_width, sum);
        } else {
            write_share(percent_width, value);
        }
        if (has_inclusive_) {
            const cost below = inclusive.take(of);
            write_amount(line.next(inclusive_width), below.samples, decimals);
            write_share(percent_width, below);
        }
        if (pair && change.is == share_change::kind::changed)
            write_signed_percent(line.next(change_width), change.percent);
        else if (pair)
            line.next(change_width) << (has_vanished ? "---" : "+++");
    }
    for (const ratio_column& column : ratios_)
        line.next(column.width + 2) << column.text(owner, has_inclusive_ ? shown.inclusive : shown.costs);
}

std::string_view text_table::shorten(std::string_view path) const {
    return options_.long_filenames ? path : base_name(path);
}

void text_table::write_location(cells& line, const source_line& location) const {
    text_buffer& text = line.next(location_width);
    if (location.file)
        (text.name(shorten(*location.file)) << ':').decimal(location.line);
    else
        text << "(no location information)";
}

void text_table::write_symbol(text_buffer& text, row_ref where, const line_costs& shown, running_sums& sums,
                              const row_pair* pair) const {
    const auto [owner, entry] = where;
    const symbol& named = owner->symbols[entry->symbol];
    cells line(text);
    if (has_addresses_)
        line.next(address_width).hex(named.address, address_digits_);
    write_classes(line, *owner, shown, sums, pair);
    if (has_lines_)
        write_location(line, named.start);
    // In a diff, paths are those of the first side where it has the symbol.
    const row_ref paths = pair && pair->before ? row_ref{changes_->before, pair->before} : where;
    if (has_images_)
        line.next(name_width).name(shorten(paths.owner->found_paths[paths.entry->image]));
    if (has_apps_)
        line.next(name_width).name(shorten(paths.owner->found_paths[paths.entry->app]));
    line.next(name_width).name(listed_name(*owner, named));
}

void text_table::write_detail(text_buffer& text, const report& owner, const detail& entry,
                              const line_costs& shown, running_sums& sums) const {
    cells line(text);
    line.next(address_width).hex(entry.address, address_digits_);
    write_classes(line, owner, shown, sums, nullptr);
    if (has_lines_)
        write_location(line, entry.line);
    else if (!ratios_.empty()) // which may be blank
        text.truncate(text.view().find_last_not_of(' ') + 1);
}

} // namespace opsift
