#include "testsuite/fuzz/reports.h"

#include "libpp/format/common/format.h"
#include "libpp/format/text/analyses.h"
#include "libpp/format/text/tree.h"
#include "libpp/report/build/build_report.h"
#include "libutil++/files/input_stream.h"
#include "pp/advice.h"
#include "pp/header.h"
#include "pp/pipeline.h"

namespace opsift::testing {
namespace {

struct view {
    output_format format;
    report_needs needs;
    std::vector<std::pair<std::string, std::string>> options;
};

output_format format_named(std::string_view name) {
    return *std::ranges::find(output_formats(), name, &output_format::name);
}

void write_report(const scratch& root, const std::string& input, const view& shown) {
    arguments given{.options = {{"input", {input}}, {"root", {root.path()}}, {"jobs", {"1"}}}};
    for (const auto& [name, value] : shown.options)
        given.options[name] = {value};
    diagnostics messages;
    pipeline steps(given, messages);
    const analysis result = steps.analyse(steps.choose_inputs({}),
                                          report_options_of(given, combine(shown.needs, shown.format.needs)));
    if (shown.format.needs_whole_stacks)
        require_stacks(*result.samples, shown.format.name);

    output out(root / "report");
    shown.format.write(result.built,
                       {.header = header_lines(result.built, shown.format.has_one_axis),
                        .warnings = warnings_to_show(messages)},
                       out);
    out.commit();
    note_unnamed_samples(result.built, messages);
}

} // namespace

void write_some_report(const scratch& root, const std::string& input, size_t choice) {
    static const view views[] = {
        {format_named("text"), {}, {{"separate", "cpu"}}},
        {format_named("text"), {.lines = true, .details = true}, {{"demangle", "smart"}}},
        {format_named("text"), {.graph = true}, {{"demangle", "short"}}},
        {format_named("text"), {.inclusive = true}, {{"inline", ""}, {"hide", "a"}}},
        {format_named("text"), {.symbols = true}, {{"data-addresses", ""}}},
        {format_named("xml"), {.details = true, .code = true}, {{"separate", "tid,cpu"}}},
        {format_named("xml"), {.graph = true}},
        {format_named("csv"), {.details = true}, {{"time", "0-100"}}},
        {format_named("json"), {.graph = true, .inclusive = true}, {{"separate", "tgid,comm"}}},
        {format_named("folded"), {}, {{"format", "folded"}}},
        {format_named("pprof"), {}, {{"separate", "tid"}}},
        {format_named("callgrind")},
        {format_named("html")},
        {{.write = write_tree, .needs_whole_stacks = true}, {.stacks = true}},
        {{.write = write_callers_tree, .needs_whole_stacks = true}, {.stacks = true}},
        {{.write = write_breakdown}, {.symbols = true}},
        {format_named("text"), {.symbols = true}, {{"merge", "all"}, {"find-functions", ""}}},
    };
    write_report(root, input, views[choice % std::size(views)]);
}

std::string converted_to_pprof(const scratch& root, const std::string& input) {
    write_report(root, input, {format_named("pprof"), {}, {{"separate", "tid,cpu"}}});
    return input_stream(root / "report").read_rest(size_t{1} << 20);
}

} // namespace opsift::testing
