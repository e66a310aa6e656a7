#include "testsuite/fuzz/reports.h"

#include "libpp/driver/advice.h"
#include "libpp/driver/header.h"
#include "libpp/driver/tool_run.h"
#include "libpp/format/common/format.h"
#include "libpp/format/text/analyses.h"
#include "libpp/format/text/tree.h"
#include "libpp/report/build/build_report.h"
#include "libutil++/files/input_stream.h"

namespace opsift::testing {
namespace {

struct view {
    output_format format;
    part_set parts;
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
    tool_run steps(given, messages);
    query asked = query_of(given, shown.parts | shown.format.parts);
    asked.arranging.orders_by_thread = asked.order.is_nested = shown.format.is_nested;
    const analysis result = steps.analyse(steps.choose_inputs({}), asked, shown.format.keeps_inlined);
    if (shown.format.needs_whole_stacks)
        require_stacks(*result.named.source, shown.format.name);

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
    using enum report_part;
    static const view views[] = {
        {format_named("text"), {}, {{"separate", "cpu"}}},
        {format_named("text"), {lines, details}, {{"demangle", "smart"}}},
        {format_named("text"), {graph}, {{"demangle", "short"}}},
        {format_named("text"), {inclusive}, {{"inline", ""}, {"hide", "a"}}},
        {format_named("text"), {symbols}, {{"data-addresses", ""}}},
        {format_named("xml"), {details, code}, {{"separate", "tid,cpu"}}},
        {format_named("xml"), {graph}},
        {format_named("csv"), {details}, {{"time", "0-100"}}},
        {format_named("json"), {graph, inclusive}, {{"separate", "tgid,comm"}}},
        {format_named("folded"), {}, {{"format", "folded"}}},
        {format_named("pprof"), {}, {{"separate", "tid"}}},
        {format_named("callgrind")},
        {format_named("html")},
        {{.write = write_tree, .needs_whole_stacks = true}, {stacks}},
        {{.write = write_callers_tree, .needs_whole_stacks = true}, {stacks}},
        {{.write = write_breakdown}, {symbols}},
        {format_named("text"), {symbols}, {{"merge", "all"}, {"find-functions", ""}}},
    };
    write_report(root, input, views[choice % std::size(views)]);
}

std::string converted_to_pprof(const scratch& root, const std::string& input) {
    write_report(root, input, {format_named("pprof"), {}, {{"separate", "tid,cpu"}}});
    return input_stream(root / "report").read_rest(size_t{1} << 20);
}

} // namespace opsift::testing
