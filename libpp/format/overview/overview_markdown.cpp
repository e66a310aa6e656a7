#include "libpp/format/common/markdown.h"
#include "libpp/format/overview/overview_formats.h"
#include "libpp/format/overview/overview_words.h"
#include "libutil++/formatting.h"

namespace opsift {
namespace {

std::string cells_of(const overview& made, list_kind kind, const top_entry& entry, const quoter& quote) {
    constexpr size_t longest_path = 200;
    if (kind <= list_kind::threads)
        return task_label(entry, quote);
    if (kind == list_kind::waits)
        return wait_label(made, entry, quote);
    if (kind == list_kind::paths)
        return path_label(made, entry, quote,
                          [](std::string_view text) { return text.size() <= longest_path; });
    const top_function& function = made.functions[entry.functions.front()];
    if (kind == list_kind::lines)
        return fmt::format("{} | {} | {}", quote(line_label(entry)), quote(function.short_name),
                           quote(trim(entry.text.value_or(""))));
    return fmt::format("{} | {}", quote(function.short_name), quote(base_name(function.image)));
}

std::string table_of(const overview& made, const top_list& list, allowance allowed) {
    constexpr std::string_view headings[] = {"Program",
                                             "Process",
                                             "Thread",
                                             "Function | Image",
                                             "Function | Image",
                                             "Path",
                                             "Line | Function | Text",
                                             "Wait"};
    const std::string_view heading = headings[index_of(list.kind)];
    std::string text = fmt::format("\n### {}\n\n| Share | {} |\n|--:|", title_of(made, list), heading);
    for (size_t column = split(heading, '|').size(); column > 0; --column)
        text += "---|";
    for (const top_entry& entry : first_of(list.entries, allowed.rows))
        text += fmt::format("\n| {:.1f}% | {} |", entry.percent,
                            cells_of(made, list.kind, entry, [&](std::string_view name) {
                                return code_span(clipped(name, allowed.name_bytes));
                            }));
    return text + '\n';
}

std::string render(const overview& made, const format_options& options, allowance allowed) {
    const quoter quote = [&](std::string_view name) {
        return code_span(clipped(name, allowed.name_bytes), false);
    };
    std::string text = fmt::format("## Overview\n\n- {}\n", describe_inputs(made, quote));
    for (const std::string& sentence : describe_samples(made, quote))
        text += fmt::format("- {}.\n", sentence);

    if (made.to_record)
        text += fmt::format("- {} `{}`\n", describe_recipe(made), recipe_for(*made.to_record));

    text += "\n### How far to trust it\n\n";
    for (const doubt& found : made.judged.doubts) {
        text += fmt::format("- **Doubt:** {}.\n", found.finding);
        for (const std::string& sentence : describe_remedies(found, allowed.rows > 2 ? 3 : 1, quote))
            text += fmt::format("  - Remedy: {}\n", sentence);
    }
    if (const std::string checks = describe_checks(made); !checks.empty())
        text += fmt::format("- {}: {}.\n", made.judged.doubts.empty() ? "No doubts" : "Also", checks);
    for (const std::string& warning : first_of(options.warnings, std::min<size_t>(allowed.rows, 3)))
        text += fmt::format("- {}\n", quote(warning));

    for (const top_list& list : made.lists)
        text += table_of(made, list, allowed);
    text += "\n### Next\n\n";
    // Indented, so that nothing in a command can end the block.
    for (const next_command& next : made.next)
        text += fmt::format("    {}  # {}\n", next.command, next.purpose);
    return text;
}

} // namespace

void write_markdown_overview(const overview& made, const format_options& options, output& out) {
    out.write(render_within_limits([&](allowance allowed) { return render(made, options, allowed); },
                                   [](std::string_view) { return true; }));
}

} // namespace opsift
