// --timeline as text: a line for each window.
#include "libpp/format/time/time_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/time/aligned_rows.h"
#include "libpp/report/costs.h"
#include "libpp/report/key_text.h"
#include "libpp/report/leading_measure.h"
#include "libutil++/formatting.h"
#include "libutil++/width.h"

namespace opsift {
namespace {

constexpr size_t most_named = 3;
constexpr size_t least_name = 24; // columns, below which a further name is left out

class timeline_table {
public:
    timeline_table(const report& built, const format_options& options, class_id of)
        : built_(built), options_(options), of_(of), tops_(built.source->windows.size()) {
        for (const u32 index : built.shown)
            if (const row& entry = built.rows[index]; weight_of(entry) != 0)
                tops_[built.keys_of(entry).window].push_back(&entry);
        for (std::vector<const row*>& rows : tops_) {
            std::ranges::stable_sort(rows, std::greater(),
                                     [&](const row* entry) { return weight_of(*entry); });
            rows.resize(std::min(rows.size(), most_named));
        }
    }

    void write(text_buffer& text) const {
        const measure& summed = built_.measure_of(of_);
        std::vector<std::vector<std::string>> rows;
        if (options_.show_header)
            rows.push_back({"seconds", "CPUs", std::string(cost_title(summed)), ""});
        const size_t first = rows.size();
        for (size_t at = 0; at < tops_.size(); ++at) {
            const auto& [span, busy] = built_.source->windows[at];
            rows.push_back({seconds(span.from) + '-' + seconds(span.to),
                            busy ? fmt::format("{:.2f}", *busy) : "-", cost_string(summed, total_of(at)),
                            ""});
        }
        write_aligned(text, rows, [&](size_t at) {
            if (at < first)
                text.name("top shares of " + summed.name);
            else
                write_tops(text, at - first);
        });
    }

private:
    u64 weight_of(const row& entry) const {
        return built_.weight(of_, built_.cost_in(built_.ranked_costs(entry), of_));
    }

    cost total_of(size_t window) const { return built_.grouping->window_totals[window][of_]; }

    std::string label_of(const row& entry, size_t room) const {
        using enum group_key;
        const group_query& by = built_.grouping->by;
        const group_values& values = built_.keys_of(entry);
        std::vector<std::string> words;
        for (const group_key key : by.keys) {
            const std::string_view text = key_text(built_, entry, key);
            if (key == tid || key == tgid)
                words.push_back(fmt::format("{} ({})", id_text(values.id(key)),
                                            key == tid ? values.thread_name : values.process_name));
            else if (key == cpu)
                words.push_back("CPU " + id_text(values.cpu));
            else if (key == line && !text.empty())
                words.push_back(fmt::format("{}:{}", base_name(text), values.line.line));
            else if (key == symbol)
                words.push_back(options_.display.fit_symbol(text, room));
            // A function's name says enough.
            else if (key != image || !by.has(symbol) ||
                     built_.symbols[entry.symbol].kind != symbol_kind::named)
                words.emplace_back(text.empty() ? "(not known)" : is_path(key) ? base_name(text) : text);
        }
        return options_.display.fit(join(words, " "), room);
    }

    void write_tops(text_buffer& text, size_t window) const {
        const u64 whole = built_.weight(of_, total_of(window));
        size_t room = options_.display.fits_rows() ? options_.display.room_after(text.view()) : ~size_t{0};
        for (const row* const& entry : tops_[window]) {
            const bool is_first = &entry == tops_[window].data();
            const std::string share =
                fmt::format("{}{:.0f}% ", is_first ? "" : ", ", percent_of(weight_of(*entry), whole));
            if (!is_first && room < share.size() + least_name)
                break;
            room -= std::min(room, share.size());
            const bool is_last = &entry == &tops_[window].back();
            const std::string label = label_of(*entry, is_last ? room : std::max(room / 2, least_name));
            text << share << label;
            room -= std::min(room, width_of(label));
        }
    }

    const report& built_;
    const format_options& options_;
    class_id of_;
    std::vector<std::vector<const row*>> tops_; // by window
};

} // namespace

void write_timeline(const report& built, const format_options& options, output& out) {
    text_buffer text;
    if (options.show_header)
        for (const std::string& line : options.header)
            text << line << '\n';
    const class_id leading = built.measures[leading_measure(built)].classes.front();
    timeline_table(built, options, leading).write(text);
    // Unless they are named, the others are mostly those that record the waits.
    const bool are_named =
        std::ranges::any_of(built.filters, [](std::string_view word) { return word.starts_with("event:"); });
    for (const class_id of : built.classes.ids())
        if (of != leading && are_named)
            timeline_table(built, options, of).write(text << '\n');
    if (built.classes.size() > 1 && !are_named && options.show_header)
        text << "The other events get a table if event: names them.\n";
    out.write(text.view());
}

} // namespace opsift
