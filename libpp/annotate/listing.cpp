#include "libpp/annotate/listing.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/percent.h"
#include "libpp/report/costs.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t count_width = 6;
constexpr size_t titled_count_width = 10;
constexpr size_t share_width = 8; // with the space before it
constexpr size_t titled_width = titled_count_width + share_width;
constexpr size_t number_width = 7;

size_t count_columns(const report& samples) {
    return samples.classes.size() * (samples.inclusive ? 2 : 1);
}

void write_cells(const report& samples, cost_list costs, size_t columns, size_t width, bool is_spaced,
                 text_buffer& out) {
    for (u32 column = 0; column < columns; ++column) {
        cost value;
        if (!costs.empty() && index_of(costs.front().of) == column) {
            value = costs.front().value;
            costs = costs.subspan(1);
        }
        const class_id of = class_of_column(samples, class_id{column});
        const size_t start = out.size();
        if ((is_spaced || samples.inclusive) && column != 0)
            out << ' ';
        write_cost(out, samples.measure_of(of), value);
        out.align_right(start, width);
        out << ' ';
        write_percent(out, share(samples.weight(of, value), samples.total_weight(of)) * 100);
    }
}

void write_right(std::string_view text, size_t width, text_buffer& out) {
    out.fill(width - std::min(width, text.size()));
    out << text;
}

} // namespace

void add_costs(std::vector<class_cost>& sum, cost_list more) {
    for (const class_cost& entry : more) {
        const auto place = std::ranges::lower_bound(sum, entry.of, {}, &class_cost::of);
        if (place != sum.end() && place->of == entry.of)
            place->value += entry.value;
        else
            sum.insert(place, entry);
    }
}

void write_banner(const listing_options& options, std::span<const std::string> purpose, text_buffer& out) {
    out << "/* \n * Command line: " << on_one_line(options.command_line)
        << "\n * \n * Interpretation of command line:\n";
    for (const std::string& line : purpose)
        out << " * " << line << '\n';
    out << " * \n";
    for (const std::string& line : options.header)
        out << " * " << on_one_line(line) << '\n';
    out << " */\n";
}

void write_cells(const report& samples, cost_list costs, const listing_options& options, text_buffer& out) {
    write_cells(samples, costs, count_columns(samples), count_width, options.context.has_value(), out);
}

listing::listing(const report& samples, const listing_options& options, bool is_numbered, text_buffer& out)
    : samples_(samples), columns_(count_columns(samples)), context_(options.context),
      titles_(options.column_titles), is_numbered_(is_numbered && context_), out_(out) {}

void listing::write_titles() {
    if (!context_)
        return;
    for (size_t column = 0; column < columns_; ++column) {
        const std::string& title = titles_[column % titles_.size()];
        write_right(
            on_one_line(title.size() < titled_width ? title : title.substr(0, titled_width - 4) + "..."),
            titled_width, out_);
    }
    out_ << '\n';
    for (size_t column = 0; column < columns_; ++column) {
        write_right(column < titles_.size() ? cost_title(samples_.measure_of(static_cast<class_id>(column)))
                                            : "inclusive",
                    titled_count_width, out_);
        write_right("%", share_width, out_);
    }
    if (is_numbered_)
        write_right("line", number_width, out_);
    out_ << '\n';
}

void listing::add(cost_list costs, std::string_view text, std::string_view note, u32 number) {
    if (!context_) {
        write(costs, text, note, number);
    } else if (!costs.empty()) {
        if (has_gap_)
            write_gap({});
        for (const held_line& line : held_)
            write({}, line.text, line.note, line.number);
        held_.clear();
        write(costs, text, note, number);
        owed_ = *context_;
    } else if (owed_ > 0) {
        --owed_;
        write({}, text, note, number);
    } else {
        held_.push_back({std::string(text), std::string(note), number});
        drop_held_beyond(*context_);
    }
}

u32 listing::add_plain(std::string_view& text, u32 last, u32 end) {
    if (context_) {
        while (!text.empty() && last + 1 < end)
            add({}, take_until(text, '\n'), {}, ++last);
        return last;
    }
    // Most lines of most listings go through this loop. Copies of a constant size need no call.
    constexpr std::string_view blank_column = "                ";
    constexpr std::string_view last_blank_column = "               :";
    const size_t columns = columns_;
    std::string_view rest = text;
    for (; !rest.empty() && last + 1 < end; ++last) {
        const size_t size = std::min(rest.find('\n'), rest.size());
        for (size_t column = 1; column < columns; ++column)
            out_ << blank_column;
        out_ << last_blank_column << std::string_view(rest.data(), size) << '\n';
        rest.remove_prefix(std::min(size + 1, rest.size()));
    }
    text = rest;
    return last;
}

void listing::write_costs_of(const row& entry, text_buffer& note) const {
    const size_t classes = samples_.classes.size();
    write_cells(samples_, samples_[entry.costs], classes, count_width, context_.has_value(), note);
    if (samples_.inclusive)
        write_cells(samples_, samples_[samples_.inclusive_of(entry)], classes, count_width, true,
                    note << " inclusive: ");
}

void listing::write_note(std::span<const row* const> symbols, text_buffer& note) {
    note << " /* ";
    if (symbols.size() == 1) {
        write_costs_of(*symbols[0], note.name(samples_.symbols[symbols[0]->symbol].name) << " total: ");
    } else {
        note_total_.clear();
        for (const row* entry : symbols) {
            add_costs(note_total_, samples_[entry->costs]);
            write_costs_of(*entry, note.name(samples_.symbols[entry->symbol].name) << ' ');
            note << ", ";
        }
        // Inclusive costs do not add up, as one of the symbols may call another.
        write_cells(samples_, note_total_, samples_.classes.size(), count_width, context_.has_value(),
                    note << "total: ");
    }
    note << " */";
}

void listing::skip() {
    drop_held_beyond(0);
    owed_ = 0;
    has_gap_ = !is_in_gap_;
}

void listing::end_stretch() {
    skip();
    has_gap_ = is_in_gap_ = false;
}

void listing::drop_held_beyond(size_t count) {
    for (; held_.size() > count; held_.pop_front()) {
        has_gap_ = !is_in_gap_;
        if (!held_.front().note.empty())
            write_gap(held_.front().note);
    }
}

void listing::write_gap(std::string_view note) {
    write_right("...", columns_ * titled_width + (is_numbered_ ? number_width : 0), out_);
    out_ << " :" << note << '\n';
    has_gap_ = false;
    is_in_gap_ = true;
}

void listing::write(cost_list costs, std::string_view text, std::string_view note, u32 number) {
    const size_t width = context_ ? titled_count_width : count_width;
    if (costs.empty())
        out_.fill(columns_ * (width + share_width));
    else
        write_cells(samples_, costs, columns_, width, context_.has_value(), out_);
    // OProfile puts the space that belongs between its columns after the last one.
    if (!context_)
        out_.fill(2 * (columns_ - 1));
    if (is_numbered_) {
        const size_t start = out_.size();
        out_.decimal(number);
        out_.align_right(start, number_width);
    }
    out_ << " :" << text << note << '\n';
    is_in_gap_ = false;
}

} // namespace opsift
