// A comparison as text and as Markdown. Both put the total first.
#include "libpp/format/common/markdown.h"
#include "libpp/format/compare/comparison_formats.h"
#include "libpp/format/compare/comparison_words.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "libutil++/width.h"

#include <array>
#include <numeric>

namespace opsift {
namespace {

// A comment on GitHub may have 65,536 characters.
constexpr size_t most_changed_rows = 50;
constexpr size_t most_same_rows = 15;
constexpr size_t most_warnings = 10;

constexpr size_t widest_image_column = 24;
constexpr size_t least_label_column = 24;

using figure_cells = std::array<std::string, 6>;

figure_cells figures_of(const compared_row& entry, std::string_view unit) {
    return {amount_text(entry.baseline, unit),
            amount_text(entry.candidate, unit),
            signed_amount_text(entry.change, unit),
            entry.baseline > 0 ? fmt::format("{:+.1f}%", 100 * entry.change / entry.baseline) : "",
            signed_amount_text(entry.low, unit),
            signed_amount_text(entry.high, unit)};
}

// The total, and then the symbols.
std::vector<const compared_row*> total_first(const compared_event& counted) {
    std::vector<const compared_row*> rows{&counted.total};
    for (const compared_row& entry : counted.rows)
        if (entry.symbol != total_symbol)
            rows.push_back(&entry);
    return rows;
}

tone tone_of(verdict found) {
    return found == verdict::same                                   ? tone::plain
           : found == verdict::slower || found == verdict::appeared ? tone::bad
                                                                    : tone::good;
}

// A label is the values of other keys, and then the symbol, if it has one.
std::string fit_label(const screen& display, std::string_view label, std::string_view name, size_t room) {
    if (!display.fits_rows() || width_of(label) <= room)
        return on_one_line(label);
    const std::string_view keys = label.substr(0, label.size() - name.size());
    if (name.empty())
        return display.fit(keys, room);
    const std::string fitted = display.fit(keys, room / 2);
    return fitted + display.fit_symbol(name, room - width_of(fitted));
}

void write_text_table(const comparison& compared, const compared_event& counted,
                      const format_options& options, output& out) {
    constexpr size_t verdict_width = std::string_view("slower !").size();
    const screen& display = options.display;
    const std::vector<const compared_row*> rows = total_first(counted);
    const figure_cells headings{"baseline", "candidate", "change", "%", "low", "high"};
    std::vector<figure_cells> figures;
    std::array<size_t, headings.size()> widths{};
    std::ranges::transform(headings, widths.begin(), &std::string::size);
    size_t image_width = std::string_view("image").size();
    size_t label_width = 0;
    for (const compared_row* entry : rows) {
        figures.push_back(figures_of(*entry, counted.unit));
        for (size_t at = 0; at < widths.size(); ++at)
            widths[at] = std::max(widths[at], figures.back()[at].size());
        image_width =
            std::clamp(compared.symbols[entry->symbol].image.size(), image_width, widest_image_column);
        label_width = std::max(label_width, row_label(compared, entry->symbol).size());
    }
    // On a narrow screen the images and then the intervals give way to the names.
    bool has_images = compared.by.keys.empty() || compared.by.has(group_key::image);
    size_t figure_count = widths.size();
    if (display.fits_rows()) {
        const size_t used =
            std::accumulate(widths.begin(), widths.end(), verdict_width + 2 * (widths.size() + 1));
        const size_t least = used + std::min(label_width, least_label_column);
        display.narrow(std::array{&image_width}, used + 2, label_width);
        if (least > display.columns && label_width != 0)
            figure_count -= 2;
        has_images &= compared.by.has(group_key::image) || least + 2 + image_width <= display.columns;
    }

    text_buffer text;
    const auto write_line = [&](std::string_view verdict, tone shade, const figure_cells& cells,
                                std::string_view image, std::string_view label, std::string_view name) {
        (text << display.paint(verdict, shade)).fill(verdict_width - verdict.size());
        for (size_t at = 0; at < figure_count; ++at) {
            text.fill(2 + widths[at] - cells[at].size());
            text << cells[at];
        }
        if (has_images) {
            const std::string shown =
                display.fits_rows() ? display.fit(image, image_width) : on_one_line(image);
            const size_t used = display.fits_rows() ? width_of(shown) : shown.size();
            (text << "  " << shown).fill(label.empty() ? 0 : image_width - std::min(image_width, used));
        }
        text << (label.empty() ? "" : "  ");
        text << fit_label(display, label, name, display.room_after(text.view())) << '\n';
        out.write(text.view());
        text.clear();
    };
    if (options.show_header)
        write_line("verdict", tone::plain, headings, "image", label_heading(compared), "");
    for (size_t at = 0; at < rows.size(); ++at) {
        const compared_row& entry = *rows[at];
        const paired_symbol& named = compared.symbols[entry.symbol];
        const bool needs_image = !has_images && compared.by.keys.empty() && named.name == no_symbols;
        write_line(std::string(name_of(entry.found)) + (entry.fails_gate ? " !" : ""), tone_of(entry.found),
                   figures[at], named.image,
                   (needs_image ? named.image + ' ' : "") + row_label(compared, entry.symbol), named.name);
    }
}

void write_markdown_table(const comparison& compared, const compared_event& counted,
                          std::span<const compared_row* const> rows, size_t most, text_buffer& text) {
    text << "| Verdict | " << (compared.by.keys.empty() ? "Symbol" : label_heading(compared))
         << " | Image | Baseline | Candidate | Change | % | 95% interval |\n"
         << "|---|---|---|--:|--:|--:|--:|--:|\n";
    for (const compared_row* entry : rows.first(std::min(rows.size(), most))) {
        const paired_symbol& named = compared.symbols[entry->symbol];
        const figure_cells cells = figures_of(*entry, counted.unit);
        const std::string_view verdict = name_of(entry->found);
        text << fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} to {} |\n",
                            entry->fails_gate ? fmt::format("**{}** (fails)", verdict) : std::string(verdict),
                            code_span(row_label(compared, entry->symbol)), code_span(named.image), cells[0],
                            cells[1], cells[2], cells[3], cells[4], cells[5]);
    }
    if (rows.size() > most)
        text << "\nLeft out: " << count_of(rows.size() - most, "more row") << ".\n";
}

void write_markdown_event(const comparison& compared, const compared_event& counted, text_buffer& text) {
    std::vector<const compared_row*> rows = total_first(counted);
    const auto same = std::ranges::stable_partition(rows, [](const compared_row* entry) {
        return entry->found != verdict::same || entry->symbol == total_symbol;
    });
    // Larger gains must not push out the rows that fail the gate.
    if (same.begin() - rows.begin() > std::ptrdiff_t{most_changed_rows})
        std::ranges::stable_partition(rows.begin() + 1, same.begin(), &compared_row::fails_gate);
    text << "### " << code_span(counted.name, false) << ": " << verdict_counts(counted) << "\n\n";
    write_markdown_table(compared, counted, {rows.begin(), same.begin()}, most_changed_rows, text);
    if (!same.empty()) {
        text << "\n<details><summary>" << count_of(same.size(), compared.by.keys.empty() ? "symbol" : "row")
             << " within the noise</summary>\n\n";
        write_markdown_table(compared, counted, same, most_same_rows, text);
        text << "\n</details>\n";
    }
    text << '\n';
}

} // namespace

void write_text_comparison(const comparison& compared, const format_options& options, output& out) {
    if (options.show_header)
        out.write(options.display.wrap(fmt::format(
            "Baseline:  {}\nCandidate: {}\n{}\n", on_one_line(describe_runs(compared.runs.baseline_names())),
            on_one_line(describe_runs(compared.runs.candidate_names())),
            join(method_notes(compared), "\n"))));
    for (const compared_event& counted : compared.events) {
        // Without its heading, nothing would tell one event's table from the next.
        if (options.show_header || compared.events.size() > 1)
            out.write(fmt::format("\n{}: {}\n", on_one_line(counted.name), verdict_counts(counted)));
        write_text_table(compared, counted, options, out);
    }
    if (options.show_header && compared.limit)
        out.write("\n" +
                  options.display.paint(options.display.wrap(gate_sentence(compared)),
                                        compared.gate_failures() == 0 ? tone::good : tone::bad) +
                  "\n");
}

void write_markdown_comparison(const comparison& compared, const format_options& options, output& out) {
    text_buffer text;
    if (compared.limit)
        text << "**" << gate_sentence(compared) << "**\n\n";
    for (const std::string& warning :
         std::span(options.warnings).first(std::min(options.warnings.size(), most_warnings)))
        text << "> " << code_span(warning, false) << "\n\n";
    for (const compared_event& counted : compared.events)
        write_markdown_event(compared, counted, text);
    if (options.show_header) {
        text << "Baseline: " << count_of(compared.runs.baseline_names().size(), "run")
             << ". Candidate: " << count_of(compared.runs.candidate_names().size(), "run") << ". "
             << join(method_notes(compared, [](std::string_view name) { return code_span(name, false); }),
                     " ");
        for (const auto& [key, value] : options.labels)
            text << ' ' << code_span(fmt::format("{}={}", key, value), false);
        text << '\n';
    }
    out.write(text.view());
}

} // namespace opsift
