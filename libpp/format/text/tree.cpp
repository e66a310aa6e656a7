#include "libpp/format/text/text_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/class_labels.h"
#include "libpp/report/costs.h"
#include "libpp/report/stacks/report_trees.h"
#include "libutil++/strings.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace opsift {
namespace {

// Deeper frames are indented no further and show their depth: else a recursion would print its square.
constexpr size_t deepest_indent = 48;

// How many characters fit on a line. Only a terminal has a limit: there, wrapped names would hide the tree.
size_t line_room(const output& out) {
    constexpr size_t least_room = 40;
    winsize size{};
    if (out.is_terminal() && ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= least_room)
        return size.ws_col;
    return std::string::npos;
}

void clip(std::string& line, size_t room) {
    size_t count = 0;
    size_t last = 0;
    for (size_t at = 0; line.size() > room && at < line.size(); ++at) {
        if ((line[at] & 0xc0) == 0x80)
            continue;
        if (++count > room) {
            line.replace(last, std::string::npos, "…");
            return;
        }
        last = at;
    }
}

// `has_more` tells for each depth whether a sibling is still to come.
std::string branches(const outline_line& node, const std::vector<bool>& has_more) {
    std::string text;
    for (size_t depth = 2; depth < std::min<size_t>(node.depth, deepest_indent + 1); ++depth)
        text += has_more[depth] ? "│ " : "  ";
    if (node.depth > deepest_indent + 1)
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
    const u8 decimals = shown.measure_of(of).counted.decimals;
    const size_t width = std::max<size_t>(std::to_string(lines[0].total).size() + (decimals == 0 ? 0 : 2), 7);
    if (options.show_header)
        out.write(fmt::format("{:>{}}  {:>7}  {}symbol\n",
                              shown.measure_of(of).by_period ? "period" : "samples", width,
                              is_inverted ? "share" : "total", is_inverted ? "" : "   self  "));
    const size_t room = line_room(out);
    std::vector<bool> has_more;
    for (const outline_line& node : std::span(lines).subspan(1)) {
        std::string line = fmt::format("{:>{}}  {:6.2f}%  ", amount_string(node.total, decimals), width,
                                       percent_of(node.total, whole));
        if (!is_inverted)
            line += fmt::format("{:6.2f}%  ", percent_of(node.self, whole));
        has_more.resize(node.depth + 1);
        has_more[node.depth] = !node.is_last;
        line.append(branches(node, has_more))
            .append(on_one_line(trees.name(node.key)))
            .append(site_text(trees.site(node.key), options));
        clip(line, room);
        out.write(line.append("\n"));
    }
}

void write_trees(const report& shown, const format_options& options, bool is_inverted, output& out) {
    if (options.show_header)
        for (const std::string& line : options.header)
            out.write(line + "\n");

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
