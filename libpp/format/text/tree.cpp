#include "libpp/format/text/text_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/class_labels.h"
#include "libpp/report/costs.h"
#include "libpp/report/stacks/report_trees.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "libutil++/width.h"

#include <algorithm>

namespace opsift {
namespace {

// Deeper frames are indented no further and show their depth: else a recursion would print its square.
constexpr size_t deepest_indent = 48;
// On a screen, the line of a call is cut only to leave this much of a name.
constexpr size_t least_of_a_name = 20;

// On a screen the branches leave half of what the figures leave.
size_t deepest_on(const screen& display, size_t figures) {
    if (display.columns == 0)
        return deepest_indent;
    return std::min(deepest_indent, (display.columns - std::min(display.columns, figures + 8)) / 4);
}

// `has_more` tells for each depth whether a sibling is still to come.
std::string branches(const outline_line& node, const std::vector<bool>& has_more, size_t deepest) {
    std::string text;
    for (size_t depth = 2; depth < std::min<size_t>(node.depth, deepest + 1); ++depth)
        text += has_more[depth] ? "│ " : "  ";
    if (node.depth > deepest + 1)
        text += fmt::format("  [{}] ", node.depth - 1);
    else if (node.depth > 1)
        text += node.is_last ? "└ " : "├ ";
    return text;
}

// What follows a frame's name.
std::string site_text(const call_site& site, const format_options& options) {
    const std::string line = line_label(site.line, options.long_filenames);
    const std::string via = line_label(site.via, options.long_filenames);
    return on_one_line((line.empty() ? "" : "  at " + line) + (via.empty() ? "" : " via " + via));
}

void write_outline(const report& shown, const report_trees& trees, class_id of, const format_options& options,
                   bool is_inverted, output& out) {
    const std::vector<outline_line> lines = trees.outline_of(of, is_inverted, options.threshold);
    const u64 whole = shown.weight(of, shown.totals[of]);
    const measure& summed = shown.measure_of(of);
    const size_t width = weight_width(summed, lines[0].total);
    if (options.show_header)
        out.write(fmt::format("{:>{}}  {:>7}  {}symbol\n", weight_title(summed), width,
                              is_inverted ? "share" : "total", is_inverted ? "" : "   self  "));
    const screen& display = options.display;
    const size_t deepest =
        deepest_on(display, width + (is_inverted ? 11 : 20) + (shown.has_lines ? least_of_a_name : 0));
    const auto share_text = [&](u64 part, bool is_painted) {
        const double percent = percent_of(part, whole);
        return display.paint_share(fmt::format("{:6.2f}%", percent), is_painted ? percent : 0);
    };
    std::vector<bool> has_more;
    text_buffer line;
    for (const outline_line& node : std::span(lines).subspan(1)) {
        line << fmt::format("{:>{}}  {}  ", weight_string(summed, node.total), width,
                            share_text(node.total, is_inverted && node.depth == 1));
        if (!is_inverted)
            line << share_text(node.self, true) << "  ";
        has_more.resize(node.depth + 1);
        has_more[node.depth] = !node.is_last;
        line << branches(node, has_more, deepest);
        std::string site = site_text(trees.site(node.key), options);
        if (const size_t room = display.room_after(line.view()); display.fits_rows())
            site =
                display.fit(site, room - std::min({room / 2, least_of_a_name, trees.name(node.key).size()}));
        display.write_symbol(line, trees.name(node.key), width_of(site));
        out.write((line << site << '\n').view());
        line.clear();
    }
}

void write_trees(const report& shown, const format_options& options, bool is_inverted, output& out) {
    text_buffer header;
    write_header(options, header);
    out.write(header.view());

    report_trees trees(shown);
    if (shown.has_lines)
        trees.split_by_calls(is_inverted, options.pool);
    std::string_view gap;
    for (const measure& group : shown.measures)
        for (const class_id of : group.classes) {
            if (shown.classes.size() > 1) {
                const std::string label = class_label(shown, of);
                out.write(fmt::format("{}{}:\n", std::exchange(gap, "\n"),
                                      on_one_line(label.empty() ? group.name : group.name + ", " + label)));
            }
            write_outline(shown, trees, of, options, is_inverted, out);
        }
}

} // namespace

void write_tree(const report& shown, const format_options& options, output& out) {
    write_trees(shown, options, false, out);
}

void write_callers_tree(const report& shown, const format_options& options, output& out) {
    write_trees(shown, options, true, out);
}

} // namespace opsift
