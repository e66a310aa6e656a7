#include "libpp/format/text/text_table.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/percent.h"
#include "libpp/format/text/text_formats.h"
#include "libpp/report/costs.h"
#include "libutil++/strings.h"
#include "libutil++/width.h"

namespace opsift {
namespace {

constexpr size_t address_width = 9;
constexpr size_t samples_width = 9;
constexpr size_t sum_width = 14;
constexpr size_t percent_width = 9;
constexpr size_t sum_percent_width = 11;
constexpr size_t change_width = 10;
constexpr size_t inclusive_width = 11;
constexpr std::string_view no_location = "(no location information)";

} // namespace

// A cell is padded only when the next one starts, so no line ends in spaces.
class text_table::cells {
public:
    cells(text_buffer& text, const screen& display) : text_(text), display_(display) {}

    text_buffer& next(size_t width) {
        if (width_ != 0)
            text_.fill(width_ - std::min(width_ - 1, text_.size() - start_));
        start_ = text_.size();
        width_ = width;
        return text_;
    }

    void percent(size_t width, u64 part, u64 whole, bool is_painted) {
        write_share(next(width), share(part, whole) * 100, display_, is_painted);
        if (display_.has_colour)
            count_in_columns();
    }

    // On a screen, the cell is cut to its width.
    void fit() {
        if (!display_.fits_rows())
            return;
        const std::string fitted = display_.fit(text_.view().substr(start_), width_ - 1);
        text_.truncate(start_);
        text_ << fitted;
        count_in_columns();
    }

    void name(size_t width, std::string_view text) {
        next(width).name(text);
        fit();
    }

private:
    void count_in_columns() { start_ = text_.size() - width_of(text_.view().substr(start_)); }

    text_buffer& text_;
    const screen& display_;
    size_t start_ = 0;
    size_t width_ = 0;
};

text_table::text_table(const report& first, std::span<const row_ref> rows, const format_options& options,
                       const difference* changes)
    : options_(options), changes_(changes), first_(first), classes_(first.classes.size()),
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
    if (options.display.fits_rows())
        fit_columns(first, rows);
}

// Columns of names are as wide as their values, as far as that leaves room for the symbols.
void text_table::fit_columns(const report& first, std::span<const row_ref> rows) {
    size_t symbol_width = 0;
    location_width_ = std::string_view("linenr info").size();
    image_width_ = std::string_view("image name").size();
    app_width_ = std::string_view("app name").size();
    const auto widen_location = [&](const source_line& at) {
        location_width_ = std::max(
            location_width_, at.file ? shorten(*at.file).size() + 1 + std::to_string(at.line).size() : 0);
    };
    for (const auto [owner, entry] : rows) {
        const symbol& named = owner->symbols[entry->symbol];
        symbol_width = std::max(symbol_width, listed_name(*owner, named).size());
        image_width_ = std::max(image_width_, shorten(owner->found_paths[entry->image]).size());
        app_width_ = std::max(app_width_, shorten(owner->found_paths[entry->app]).size());
        widen_location(named.start);
        for (const detail& place : owner->details_of(*entry))
            widen_location(place.line);
    }
    std::vector<size_t*> widths;
    for (const auto& [is_shown, width] :
         {std::pair{has_lines_, &location_width_}, std::pair{has_images_, &image_width_},
          std::pair{has_apps_, &app_width_}})
        if (is_shown)
            widths.push_back(width);

    text_buffer figures;
    cells line(figures, options_.display);
    write_cost_headings(line);
    line.next(0);
    options_.display.narrow(widths, figures.size() + (first.graph ? 2 : 0) + widths.size(), symbol_width);
    for (size_t* width : widths)
        ++*width;
}

void text_table::write_cost_headings(cells& line) const {
    const auto heading = [&](bool is_shown, size_t width, std::string_view title) {
        if (is_shown)
            line.next(width) << title;
    };
    heading(has_addresses_, options_.display.fits_rows() ? address_digits_ + 1 : address_width, "vma");
    for (const class_id of : first_.classes.ids()) {
        const std::string title(cost_title(first_.measure_of(of)));
        heading(true, samples_width, title);
        heading(options_.accumulated, sum_width, "cum. " + title);
        heading(true, percent_width, "%");
        heading(options_.accumulated, sum_percent_width, "cum. %");
        heading(has_inclusive_, inclusive_width, "inclusive");
        heading(has_inclusive_, percent_width, "incl. %");
        heading(changes_ != nullptr, change_width, "diff %");
    }
    for (const ratio_column& column : ratios_)
        line.next(column.width + 2).name(column.pair->title);
}

void text_table::write_headings(text_buffer& text) const {
    cells line(text, options_.display);
    write_cost_headings(line);
    if (has_lines_)
        line.name(location_width_, location_width_ > 11 ? "linenr info" : "line");
    if (has_images_)
        line.name(image_width_, image_width_ > 10 ? "image name" : "image");
    if (has_apps_)
        line.name(app_width_, "app name");
    line.next(0) << "symbol name\n";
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
        const auto write_part = [&](size_t width, const cost& part, bool is_own = false) {
            if (has_vanished)
                line.next(width) << "---";
            else
                line.percent(width, owner.weight(of, part), whole, is_own && is_of_totals);
        };

        const measure& summed = owner.measure_of(of);
        write_cost(line.next(samples_width), summed, value);
        if (options_.accumulated) {
            cost& sum = sums[index_of(of)];
            if (has_vanished)
                line.next(sum_width) << "---";
            else
                write_cost(line.next(sum_width), summed, sum += value);
            write_part(percent_width, value, true);
            write_part(sum_percent_width, sum);
        } else {
            write_part(percent_width, value, true);
        }
        if (has_inclusive_) {
            const cost below = inclusive.take(of);
            write_cost(line.next(inclusive_width), summed, below);
            write_part(percent_width, below);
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
    text_buffer& text = line.next(location_width_);
    if (location.file)
        (text.name(shorten(*location.file)) << ':').decimal(location.line);
    else
        text << (location_width_ > no_location.size() ? no_location : "(none)");
    line.fit();
}

void text_table::write_symbol(text_buffer& text, row_ref where, const line_costs& shown, running_sums& sums,
                              const row_pair* pair) const {
    const auto [owner, entry] = where;
    const symbol& named = owner->symbols[entry->symbol];
    cells line(text, options_.display);
    if (has_addresses_)
        line.next(address_width).hex(named.address, address_digits_);
    write_classes(line, *owner, shown, sums, pair);
    if (has_lines_)
        write_location(line, named.start);
    // In a diff, paths are those of the first side where it has the symbol.
    const row_ref paths = pair && pair->before ? row_ref{changes_->before, pair->before} : where;
    if (has_images_)
        line.name(image_width_, shorten(paths.owner->found_paths[paths.entry->image]));
    if (has_apps_)
        line.name(app_width_, shorten(paths.owner->found_paths[paths.entry->app]));
    options_.display.write_symbol(line.next(0), listed_name(*owner, named), shown.remark.size());
    text << shown.remark;
}

void text_table::write_detail(text_buffer& text, const report& owner, const detail& entry,
                              const line_costs& shown, running_sums& sums) const {
    cells line(text, options_.display);
    line.next(address_width).hex(entry.address, address_digits_);
    write_classes(line, owner, shown, sums, nullptr);
    if (has_lines_)
        write_location(line, entry.line);
    else if (!ratios_.empty()) // which may be blank
        text.truncate(text.view().find_last_not_of(' ') + 1);
}

} // namespace opsift
