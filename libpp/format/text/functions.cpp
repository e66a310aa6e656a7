// --function: a screen for each function.
#include "libpp/format/text/text_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/class_labels.h"
#include "libpp/report/analysis/function_views.h"
#include "libpp/report/costs.h"
#include "libutil++/formatting.h"
#include "libutil++/width.h"

#include <algorithm>

namespace opsift {
namespace {

// A name that is longer pushes its text aside, or on a terminal is made to fit.
constexpr size_t widest_name = 28;
constexpr size_t share_column = 9;
// With the header and a pager's prompt, a brief view fits 30 lines. The hot lines get what the calls leave.
constexpr size_t brief_rows = 13;
constexpr size_t brief_call_rows = 4;

void pad(text_buffer& text, std::string_view cell, size_t width) {
    text << cell;
    text.fill(width - std::min(width, width_of(cell)) + 2);
}

class view_writer {
public:
    view_writer(const report& shown, const function_view& view, const format_options& options,
                source_lines& sources, text_buffer& text)
        : shown_(shown), view_(view), options_(options), display_(options.display), sources_(sources),
          text_(text), summed_(shown.measure_of(view.of)),
          amount_width_(weight_width(summed_, shown.total_weight(view.of))) {}

    void write() {
        write_title();
        write_callers();
        write_callees();
        write_lines();
    }

private:
    u64 weight(const cost& value) const { return shown_.weight(view_.of, value); }
    double percent(const cost& value) const {
        return percent_of(weight(value), shown_.total_weight(view_.of));
    }

    std::string place(const source_line& line) const {
        return display_.fit(line_label(line, options_.long_filenames),
                            display_.columns / (options_.long_filenames ? 2 : 4));
    }

    // Those of `entries` that are to be printed, in `most_rows` if the view is brief.
    std::span<const function_entry> take(std::span<const function_entry> entries, size_t most_rows) {
        size_t count = 0;
        size_t rows = 0;
        for (; count < entries.size() && (rows < most_rows || !options_.is_brief); ++count)
            rows += entries[count].site.via.file ? 2 : 1;
        rows_left_ -= std::min(rows, rows_left_);
        return entries.first(count);
    }

    // Appends the last cell of a line.
    void end_line(std::string_view cell) {
        text_ << display_.fit(cell, display_.room_after(text_.view()));
        text_.truncate(text_.view().find_last_not_of(' ') + 1);
        text_ << '\n';
    }

    void end_with_text(const source_line& line) { end_line(sources_.trimmed(line)); }

    void write_share(const cost& value) {
        text_ << display_.paint_share(fmt::format("{:6.2f}%", percent(value)), percent(value)) << "  ";
    }

    void write_cost(const cost& value) {
        text_ << fmt::format("{:>{}}  ", weight_string(summed_, weight(value)), amount_width_);
        write_share(value);
    }

    // Without stacks, a function's calls to itself count a sample once for each level, so they have no share.
    void write_call(const function_entry& call) {
        if (shown_.inclusive || call.symbol != view_.symbol) {
            write_cost(call.inclusive);
            return;
        }
        text_ << fmt::format("{:>{}}  {:>7}  ", weight_string(summed_, weight(call.inclusive)), amount_width_,
                             "-");
    }

    void write_heading(std::string_view titles) {
        text_ << '\n';
        text_ << display_.paint(fmt::format("{:>{}}  {}", weight_title(summed_), amount_width_, titles),
                                tone::strong)
              << '\n';
    }

    void write_rest(size_t left_out) {
        if (left_out == 0)
            return;
        text_.fill(amount_width_ + 2 + share_column);
        end_line(fmt::format("and {} more, which -t 0 lists", left_out));
    }

    void write_title() {
        const symbol& named = shown_.symbols[view_.symbol];
        text_ << display_.paint(
                     display_.fit_symbol(frame_name(shown_, view_.symbol), display_.room_after("")),
                     tone::strong)
              << '\n';
        const auto describe = [&](std::string_view kind, const cost& value) {
            return fmt::format("{} {:.2f}% ({}{})", kind, percent(value),
                               weight_string(summed_, weight(value)), shows_time(summed_) ? " ms" : "");
        };
        std::string facts = (shown_.inclusive ? describe("inclusive", view_.inclusive) + ", " : "") +
                            describe("self", view_.self);
        if (const std::string& path = shown_.image_of(named.image).name; path != unknown_image)
            facts += fmt::format(", in {}", options_.long_filenames ? path : base_name(path));
        if (view_.start.line != 0)
            facts += ", at " + line_label(view_.start, options_.long_filenames);
        if (const std::string label = class_label(shown_, view_.of); shown_.classes.size() > 1)
            facts = shown_.measure_of(view_.of).name + (label.empty() ? "" : ", " + label) + ": " + facts;
        end_line(facts);
    }

    void write_callers() {
        const auto callers = take(view_.callers, brief_call_rows);
        if (callers.empty())
            return;
        size_t place_width = 0;
        for (const function_entry& entry : callers)
            place_width =
                std::max({place_width, width_of(place(entry.site.line)), width_of(place(entry.site.via))});
        // Without lines there is no text to leave room for.
        const size_t room = place_width == 0
                                ? display_.room_after(std::string(amount_width_ + 2 + share_column, ' '))
                                : std::max(widest_name, display_.columns * widest_name / 100);
        constexpr std::string_view inlined = "  inlined there";
        std::vector<std::string> names;
        size_t name_width = 0;
        for (const function_entry& entry : callers) {
            names.push_back(display_.fit_symbol(frame_name(shown_, entry.symbol), room));
            name_width = std::max({name_width, std::min(width_of(names.back()), room),
                                   entry.site.via.file ? inlined.size() : 0});
        }

        write_heading("  total  called by");
        const auto write_site = [&](std::string_view name, const source_line& line) {
            pad(text_, name, name_width);
            pad(text_, place(line), place_width);
            end_with_text(line);
        };
        for (size_t at = 0; at < names.size(); ++at) {
            const function_entry& entry = callers[at];
            write_call(entry);
            write_site(names[at], entry.site.line);
            if (entry.site.via.file) {
                text_.fill(amount_width_ + 2 + share_column);
                write_site(inlined, entry.site.via);
            }
        }
        write_rest(view_.callers.size() - callers.size());
    }

    void write_callees() {
        const auto callees = take(view_.callees, brief_call_rows);
        if (callees.empty())
            return;
        write_heading("  total  calls");
        for (const function_entry& entry : callees) {
            write_call(entry);
            display_.write_symbol(text_, frame_name(shown_, entry.symbol));
            text_ << '\n';
        }
        write_rest(view_.callees.size() - callees.size());
    }

    void write_lines() {
        const auto lines = take(view_.lines, rows_left_);
        if (lines.empty())
            return;
        size_t place_width = 0;
        for (const function_entry& entry : lines)
            place_width = std::max(place_width, width_of(place(entry.site.line)));
        write_heading(shown_.inclusive ? "  total     self  line" : "   self  line");
        for (const function_entry& entry : lines) {
            write_cost(shown_.inclusive ? entry.inclusive : entry.self);
            if (shown_.inclusive)
                write_share(entry.self);
            pad(text_, place(entry.site.line), place_width);
            end_with_text(entry.site.line);
        }
        write_rest(view_.lines.size() - lines.size());
    }

    const report& shown_;
    const function_view& view_;
    const format_options& options_;
    const screen& display_;
    source_lines& sources_;
    text_buffer& text_;
    const measure& summed_;
    size_t amount_width_;
    size_t rows_left_ = brief_rows;
};

} // namespace

void write_text_functions(const report& built, std::span<const function_view> views,
                          const format_options& options, output& out) {
    text_buffer text;
    write_header(options, text);
    source_lines sources(options.read_source);
    std::string_view gap = text.size() == 0 ? "" : "\n";
    for (const function_view& view : views) {
        view_writer(built, view, options, sources, text << std::exchange(gap, "\n\n")).write();
        out.write(text.view());
        text.clear();
    }
    out.write(text.view());
    for (const std::string& path : sources.quoted())
        out.limit_permissions_to(path);
}

} // namespace opsift
