// The lines of the text reports that list symbols. They all have the same columns.
#pragma once

#include "libpp/compare/difference.h"
#include "libpp/format/common/format.h"
#include "libpp/format/common/ratio_text.h"

namespace opsift {

// Running sums for --accumulated, one for each class.
using running_sums = std::vector<cost>;

// Reads a sparse stretch of costs class by class.
class dense_costs {
public:
    explicit dense_costs(std::span<const class_cost> costs) : next_(costs.begin()), end_(costs.end()) {}

    cost take(class_id of) { return next_ != end_ && next_->of == of ? next_++->value : cost{}; }

private:
    std::span<const class_cost>::iterator next_, end_;
};

// What one line shows in each class.
struct line_costs {
    stretch<class_cost> costs;
    std::optional<stretch<class_cost>> whole; // what shares are of, if not the totals
    stretch<class_cost> inclusive;
    std::string_view remark = {}; // follows the symbol
};

// Borrows its options and the first report. Any thread may call it.
class text_table {
public:
    // `rows` decide which columns there are; `first` gives the classes.
    text_table(const report& first, std::span<const row_ref> rows, const format_options& options,
               const difference* changes = nullptr);

    void write_headings(text_buffer& text) const;

    // Without the newline.
    void write_symbol(text_buffer& text, row_ref where, const line_costs& shown, running_sums& sums,
                      const row_pair* pair = nullptr) const;
    void write_detail(text_buffer& text, const report& owner, const detail& entry, const line_costs& shown,
                      running_sums& sums) const;

    // Empty unless they are shown.
    running_sums start_sums() const { return running_sums(options_.accumulated ? classes_ : 0); }

private:
    class cells;

    void fit_columns(const report& first, std::span<const row_ref> rows);
    void write_cost_headings(cells& line) const;
    void write_classes(cells& line, const report& owner, const line_costs& shown, running_sums& sums,
                       const row_pair* pair) const;
    void write_location(cells& line, const source_line& location) const;
    std::string_view shorten(std::string_view path) const;

    const format_options& options_;
    const difference* changes_;
    const report& first_;
    size_t classes_;
    size_t address_digits_ = 8;
    size_t location_width_ = 28;
    size_t image_width_ = 25;
    size_t app_width_ = 25;
    bool has_addresses_;
    bool has_lines_;
    bool has_inclusive_;
    bool has_images_ = false;
    bool has_apps_;
    std::vector<ratio_column> ratios_;
};

} // namespace opsift
