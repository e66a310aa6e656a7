#include "libpp/arrange/class_axis.h"
#include "libpp/report/difference.h"
#include "libutil++/strings.h"
#include "pp/advice.h"
#include "pp/baseline.h"
#include "pp/destination.h"
#include "pp/header.h"
#include "pp/opreport_options.h"
#include "pp/pipeline.h"
#include "pp/presets.h"
#include "pp/program.h"

namespace opsift {
namespace {

void check_stacks(const arguments& given, const output_format& format, const profile& samples) {
    for (const std::string name : {"inclusive", "tree"})
        if (given.has(name))
            require_stacks(samples, "--" + name);
    if (format.needs_whole_stacks)
        require_stacks(samples, "--format=" + std::string(format.name));
}

void describe(const report& built, const output_format& format, diagnostics& messages,
              format_options& layout) {
    layout.header = header_lines(built, format.has_one_axis);
    layout.warnings = warnings_to_show(messages);
}

// Only of what was typed: a config file's defaults are for every format, and suit some.
void warn_of_unused(const arguments& typed, std::string_view format, diagnostics& messages) {
    const auto check = [&](std::string_view name, std::initializer_list<std::string_view> formats) {
        if (typed.has(name) && is_among(format, formats))
            messages.warn(fmt::format("warning: --{} has no effect on {} output", name, format));
    };
    check("label", {"text", "tree", "xml", "folded"});
    check("threshold", {"folded", "pprof", "callgrind"});
}

int opreport(arguments& given, diagnostics& messages) {
    const arguments typed = given;
    apply_presets(opreport_options(), check_values, given);
    if (given.has("baseline") || given.has("fail-above"))
        return compare_with_baseline(given, messages);
    const std::vector<word_list> sides = split_sides(given.words);
    const output_format& format = format_of(given);
    const report_options options = report_options_of(given, needs_of(given, format, sides.size() > 1));
    format_options layout = format_options_of(given, sides.front());
    if (options.needs.nested && given.has("sort"))
        messages.warn("warning: sort options ignored because they are incompatible with --xml");
    warn_of_unused(typed, format.name, messages);
    pipeline steps(given, messages, "samples directory.");

    // In a diff the threshold is for the changes.
    report_options each = options;
    each.threshold = sides.size() > 1 ? 0 : options.threshold;
    std::vector<analysis> results;
    for (const word_list& words : sides) {
        results.push_back(steps.analyse(words, each));
        check_stacks(given, format, *results.back().samples);
    }
    const report& first = results.front().built;
    const report& last = results.back().built;
    describe(first, format, messages, layout);

    const std::unique_ptr<output> out = open_destination(given, steps);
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

int main(int argc, char** argv) {
    return opsift::run_program("opreport", opsift::opreport_options(), {argv, static_cast<size_t>(argc)},
                               opsift::opreport);
}
