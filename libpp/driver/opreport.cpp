#include "libpp/annotate/source_search.h"
#include "libpp/arrange/class_axis.h"
#include "libpp/compare/difference.h"
#include "libpp/driver/advice.h"
#include "libpp/driver/baseline.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/header.h"
#include "libpp/driver/option_rules.h"
#include "libpp/driver/tool_run.h"
#include "pp/options/opreport_options.h"
#include "pp/options/presets.h"
#include "pp/terminal/program.h"

#include <algorithm>
#include <utility>

namespace opsift {
namespace {

void check_stacks(const arguments& given, const output_format& format, const profile& samples) {
    for (const std::string name : {"inclusive", "tree"})
        if (given.has(name))
            require_stacks(samples, "--" + name);
    if (format.needs_whole_stacks)
        require_stacks(samples, "--format=" + std::string(format.name));
}

void describe(const std::vector<analysis>& sides, const output_format& format, diagnostics& messages,
              format_options& layout) {
    const report& built = (sides.front().named.source ? sides.front() : sides.back()).built;
    layout.header = header_lines(built, format.has_one_axis);
    if (sides.size() > 1 && sides.front().named.source && sides.back().named.source)
        add_second_profile(sides.back().built, layout.header);
    if (format.name == "xml")
        warn_of_fractions(*built.source, messages);
    layout.warnings = warnings_to_show(messages);
}

source_reader source_reader_of(const arguments& given, tool_run& steps, const output& out) {
    return
        [&out, read = confined_reader(steps.images(), given.list("source-dirs"), !given.value("root").empty(),
                                      steps.messages())](std::string_view name) {
            source_text source = read(name);
            out.protect(source.path);
            return source;
        };
}

// The filters may empty one side of a diff, but for a session, only to match OProfile. It is then the other
// side's report without rows.
std::vector<analysis> analyse_sides(tool_run& steps, const std::vector<chosen_inputs>& sides,
                                    const query& options, const output_format& format) {
    std::vector<analysis> results(sides.size());
    bool may_be_empty = sides.size() > 1;
    for (size_t side = 0; side < sides.size(); ++side) {
        try {
            results[side] = steps.analyse(sides[side], options, format.keeps_inlined);
        } catch (const nothing_selected&) {
            if (!std::exchange(may_be_empty, false) || sides[side].has_session())
                throw;
        }
    }
    for (size_t side = 0; side < sides.size(); ++side) {
        if (results[side].named.source)
            continue;
        steps.messages().warn(
            fmt::format("warning: no sample of the {} profile is selected", side == 0 ? "first" : "second"));
        report& empty = results[side].built = results[1 - side].built;
        empty.shown.clear();
        std::ranges::fill(empty.totals, cost{});
    }
    return results;
}

int opreport(arguments& given, diagnostics& messages) {
    apply_presets(opreport_options(), check_values, given);
    check_values(given);
    settle_conflicts(given);
    tool_run steps(given, messages, "samples directory.");
    if (given.has("baseline"))
        return compare_with_baseline(given, steps);

    const std::vector<word_list> words = split_sides(given.words);
    std::vector<chosen_inputs> sides;
    sides.reserve(words.size());
    for (const word_list& side : words)
        sides.push_back(steps.choose_inputs(side));
    settle_options(given, std::ranges::any_of(sides, &chosen_inputs::has_session), messages);
    const output_format& format = format_of(given);
    query options = query_of(given, parts_of(given, format));
    options.arranging.orders_by_thread = options.order.is_nested = format.is_nested;
    format_options layout = format_options_of(given, words.front());

    // In a diff the threshold is for the changes.
    query each = options;
    each.threshold = sides.size() > 1 ? 0 : options.threshold;
    const std::vector<analysis> results = analyse_sides(steps, sides, each, format);
    for (const analysis& side : results)
        check_stacks(given, format, *side.built.source);
    const report& first = results.front().built;
    const report& last = results.back().built;
    describe(results, format, messages, layout);

    const std::unique_ptr<output> out = open_destination(given, steps);
    if (format.name == "html" && !given.has("no-source"))
        layout.read_source = source_reader_of(given, steps, *out);
    if (sides.size() > 1) {
        check_comparable(*first.source, first.classes, *last.source, last.classes);
        format.write_difference(compare_shares(first, last, options), layout, *out);
    } else {
        format.write(first, layout, *out);
    }
    out->commit();
    steps.log("wrote the report");
    if (shows_notes())
        note_unnamed_samples(last, messages);
    return 0;
}

} // namespace
} // namespace opsift

int opreport_main(int argc, char** argv) {
    return opsift::run_program("opreport", opsift::opreport_options(), {argv, static_cast<size_t>(argc)},
                               opsift::opreport);
}
