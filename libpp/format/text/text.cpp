#include "libpp/format/text/text_formats.h"

#include "libpp/arrange/class_axis.h"
#include "libpp/format/common/amount.h"
#include "libpp/format/common/percent.h"
#include "libpp/format/text/text_table.h"
#include "libpp/report/costs.h"
#include "libutil++/formatting.h"
#include "libutil++/prefetch.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

constexpr size_t cells_a_chunk = 1536;
constexpr size_t rule_width = 79;

std::string summary_headings(const report& built, std::span<const ratio_column> ratios,
                             std::string_view indent) {
    constexpr size_t width = 17;
    const class_axis axis = find_axis(*built.source, built.classes);
    std::string names(indent);
    std::string titles(indent);
    for (const profile_class& column : built.classes) {
        const std::string name = on_one_line(short_name(*built.source, column, axis));
        names += name.size() > width ? name.substr(0, width - 3) + "..."
                                     : std::string(width - name.size(), ' ') + name;
        names += '|';
        titles += fmt::format("{:>9}|      %|", cost_title(built.measures[column.measure]));
    }
    for (const ratio_column& column : ratios)
        titles += std::string(column.width + 1 - column.pair->title.size(), ' ') +
                  on_one_line(column.pair->title) + '|';
    return names + '\n' + titles + '\n' + std::string(indent) +
           std::string(titles.size() - indent.size(), '-') + '\n';
}

void write_summary(const report& built, const format_options& options, output& out) {
    const std::vector<ratio_column> ratios = ratio_columns(built);
    text_buffer text;
    const auto write_line = [&](stretch<class_cost> costs, const app_summary* parent, image_id named) {
        dense_costs values(built[costs]);
        const bool is_of_totals = !parent || options.global_percent;
        dense_costs wholes(built[is_of_totals ? stretch<class_cost>{} : parent->costs]);
        for (const class_id of : built.classes.ids()) {
            const cost value = values.take(of);
            const u64 whole = built.weight(of, is_of_totals ? built.totals[of] : wholes.take(of));
            const size_t start = text.size();
            write_cost(text, built.measure_of(of), value);
            text.align_right(start, 9);
            write_share(text << ' ', share(built.weight(of, value), whole) * 100, options.display,
                        is_of_totals);
            text << ' ';
        }
        for (const ratio_column& column : ratios) {
            const size_t start = text.size();
            (text << column.text(built, costs) << ' ').align_right(start, column.width + 2);
        }
        const std::string_view path = built.image_of(named).name;
        text << options.display.fit(options.long_filenames ? path : base_name(path),
                                    options.display.room_after(text.view()))
             << '\n';
    };

    write_header(options, text);
    const std::string inner_headings = options.show_header ? summary_headings(built, ratios, "\t") : "";
    if (options.show_header)
        text << summary_headings(built, ratios, "");
    for (const app_summary& owner : *built.summary) {
        write_line(owner.costs, nullptr, owner.app);
        const auto is_own = [&](u32 index) {
            return built.image_of(built.rows[index].image).name == built.image_of(owner.app).name;
        };
        if (std::ranges::all_of(owner.rows, is_own))
            continue;
        text << inner_headings;
        for (const u32 index : owner.rows)
            if (const row& entry = built.rows[index]; entry.costs.count != 0) {
                text << '\t';
                write_line(entry.costs, &owner, entry.image);
            }
    }
    out.write(text.view());
}

// Where each chunk of rows starts, and the running sums there.
struct chunk {
    size_t first;
    running_sums sums;
};

class symbol_listing {
public:
    symbol_listing(const report& first, std::vector<row_ref> rows, const format_options& options,
                   const difference* changes = nullptr)
        : first_(first), rows_(std::move(rows)), options_(options), changes_(changes),
          table_(first, rows_, options, changes) {}

    void write(output& out) const {
        text_buffer top;
        write_header(options_, top);
        if (options_.show_header)
            table_.write_headings(top);
        if (first_.graph)
            top << rule_;
        out.write(top.view());

        const std::vector<chunk> chunks = cut();
        out.write_chunks(options_.pool, chunks.size() - 1, [&](size_t index, text_buffer& text) {
            running_sums sums = chunks[index].sums;
            for (size_t at = chunks[index].first, end = chunks[index + 1].first; at < end; ++at) {
                look_ahead(at, end);
                write_entry(text, at, sums);
            }
        });
    }

private:
    std::vector<chunk> cut() const {
        std::vector<chunk> chunks;
        running_sums sums = table_.start_sums();
        size_t filled = cells_a_chunk;
        for (size_t at = 0; at < rows_.size(); ++at) {
            if (filled >= cells_a_chunk) {
                chunks.push_back({at, sums});
                filled = 0;
            }
            const auto [owner, entry] = rows_[at];
            const row_calls calls = owner->calls_of(*entry);
            const size_t sublines =
                owner->details_of(*entry).size() + calls.callers.count + calls.callees.count;
            filled += (1 + sublines) * first_.classes.size();
            if (!sums.empty() && (!changes_ || changes_->rows[at].after))
                for (const class_cost& part : (*owner)[entry->costs])
                    sums[index_of(part.of)] += part.value;
        }
        chunks.push_back({rows_.size(), {}});
        return chunks;
    }

    // Sorted rows lie all over memory, and each leads to a symbol, which leads to a name.
    [[gnu::always_inline]] void look_ahead(size_t at, size_t end) const {
        if (at + 12 >= end)
            return;
        const row_ref far = rows_[at + 12];
        prefetch(std::span(far.entry, 1));
        if (far.owner->details)
            prefetch(std::span(far.owner->details->of_rows).subspan(far.owner->number_of(*far.entry), 1));
        const auto [owner, entry] = rows_[at + 8];
        prefetch(std::span(&owner->symbols[entry->symbol], 1));
        prefetch((*owner)[entry->costs]);
        prefetch(owner->details_of(*entry));
        const row_ref near = rows_[at + 4];
        prefetch(near.owner->symbols[near.entry->symbol].name);
        if (const std::span<const detail> places = near.owner->details_of(*near.entry); !places.empty()) {
            prefetch((*near.owner)[places.front().costs]);
            prefetch((*near.owner)[places.back().costs]);
        }
    }

    void write_entry(text_buffer& text, size_t at, running_sums& sums) const {
        const auto [owner, entry] = rows_[at];
        const row_calls calls = owner->calls_of(*entry);
        write_arcs(text, calls.callers, calls.callers_total);
        table_.write_symbol(text, rows_[at], {entry->costs, {}, owner->inclusive_of(*entry)}, sums,
                            changes_ ? &changes_->rows[at] : nullptr);
        text << '\n';
        write_arcs(text, calls.callees, calls.callees_total);
        if (first_.graph)
            text << rule_;

        running_sums detail_sums = table_.start_sums();
        for (const detail& place : owner->details_of(*entry)) {
            table_.write_detail(text << "  ", *owner, place, {place.costs, entry->costs, place.costs},
                                detail_sums);
            text << '\n';
        }
    }

    void write_arcs(text_buffer& text, stretch<arc> list, stretch<class_cost> total) const {
        running_sums sums = table_.start_sums();
        for (const arc& link : first_[list]) {
            table_.write_symbol(text << "  ", {&first_, &first_.rows[link.row]},
                                {link.costs, total, link.costs, link.is_self ? " [self]" : ""}, sums);
            text << '\n';
        }
    }

    const report& first_;
    std::vector<row_ref> rows_;
    const format_options& options_;
    const difference* changes_;
    text_table table_;
    std::string rule_ = std::string(std::min(rule_width, options_.display.room_after("")), '-') + '\n';
};

} // namespace

void write_header(const format_options& options, text_buffer& text) {
    // A command may be longer than the screen.
    const screen& display = options.display;
    if (options.show_header)
        for (const std::string& line : options.header)
            text << display.wrap(display.fit(line, line.starts_with("Recorded command") ? display.columns
                                                                                        : line.size()))
                 << '\n';
}

void write_share(text_buffer& text, double percent, const screen& display, bool is_of_total) {
    const size_t start = text.size();
    write_percent(text, percent);
    if (display.has_colour && is_of_total) {
        const std::string painted = display.paint_share(text.view().substr(start), percent);
        text.truncate(start);
        text << painted;
    }
}

void write_text(const report& built, const format_options& options, output& out) {
    if (built.grouping) {
        write_grouped_text(built, options, out);
        return;
    }
    if (built.summary) {
        write_summary(built, options, out);
        return;
    }
    std::vector<row_ref> rows;
    rows.reserve(built.shown.size());
    for (const u32 index : built.shown)
        rows.push_back({&built, &built.rows[index]});
    symbol_listing(built, std::move(rows), options).write(out);
    write_cover_sets(built, options, out);
}

void write_text_difference(const difference& changes, const format_options& options, output& out) {
    std::vector<row_ref> rows;
    rows.reserve(changes.rows.size());
    for (const row_pair& pair : changes.rows)
        rows.push_back(changes.shown_side(pair));
    symbol_listing(*changes.before, std::move(rows), options, &changes).write(out);
}

} // namespace opsift
