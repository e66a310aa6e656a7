// The table of output formats.
#include "libpp/format/compare/comparison_formats.h"
#include "libpp/format/compilers/compiler_formats.h"
#include "libpp/format/html/html_formats.h"
#include "libpp/format/overview/overview_formats.h"
#include "libpp/format/stacks/stack_formats.h"
#include "libpp/format/table/table_formats.h"
#include "libpp/format/text/text_formats.h"
#include "libpp/format/time/time_formats.h"
#include "libpp/format/xml/xml.h"

namespace opsift {
namespace {

void write_text_or_timeline(const report& built, const format_options& options, output& out) {
    (built.source->windows.empty() ? write_text : write_timeline)(built, options, out);
}

} // namespace

std::span<const output_format> output_formats() {
    using enum report_part;
    using enum option_kind;
    constexpr option_kind classes = separation | merges;
    constexpr option_kind table = rows | threshold | classes;
    static constexpr output_format formats[] = {
        {.name = "text",
         .heeded = table | columns | header,
         .write = write_text_or_timeline,
         .write_difference = write_text_difference,
         .write_comparison = write_text_comparison,
         .write_functions = write_text_functions,
         .write_overview = write_text_overview,
         .write_threads = write_threads_text,
         .has_one_axis = true},
        {.name = "xml",
         .parts = {symbols},
         .heeded = table,
         .refused = columns | inclusive_costs,
         .write = write_xml,
         .is_nested = true,
         .shows_code = true,
         .lacks_fractions = true},
        {.name = "csv",
         .heeded = table | labels,
         .refused = arcs,
         .write = write_csv,
         .write_difference = write_csv_difference,
         .write_comparison = write_csv_comparison,
         .write_functions = write_csv_functions,
         .write_overview = write_csv_overview,
         .write_threads = write_threads_csv},
        {.name = "json",
         .heeded = table | labels,
         .write = write_json,
         .write_difference = write_json_difference,
         .write_comparison = write_json_comparison,
         .write_functions = write_json_functions,
         .write_overview = write_json_overview,
         .write_threads = write_threads_json},
        // They have no rows that a sample could belong to, so they keep every frame given.
        {.name = "folded",
         .parts = {stacks},
         .write = write_folded,
         .needs_whole_stacks = true,
         .keeps_inlined = true},
        {.name = "pprof", .parts = {places}, .heeded = classes | labels, .write = write_pprof},
        {.name = "callgrind", .parts = {places}, .heeded = classes | labels, .write = write_callgrind},
        {.name = "firefox",
         .parts = {places},
         .write = write_firefox,
         .needs_whole_stacks = true,
         .keeps_inlined = true,
         .has_tracks = true},
        {.name = "html",
         .parts = {places},
         .heeded = classes | labels | threshold | sources,
         .write = write_html,
         .write_comparison = write_html_comparison,
         .is_page = true},
        {.name = "markdown",
         .heeded = table | header | labels,
         .write_comparison = write_markdown_comparison,
         .write_overview = write_markdown_overview},
        {.name = "llvm-sample", .write_code = write_llvm_sample, .code = code_part::lines},
        {.name = "gcc-afdo", .write_code = write_gcc_afdo, .code = code_part::lines, .is_for_gcc = true},
        {.name = "symbol-order", .write_code = write_symbol_order, .code = code_part::functions},
        {.name = "call-graph-order", .write_code = write_call_graph_order, .code = code_part::calls},
        {.name = "bolt", .write_code = write_bolt, .code = code_part::addresses},
        {.name = "llvm-data", .write_code = write_llvm_data, .code = code_part::variables},
        {.chosen_by = format_choice::tree,
         .name = "callees",
         .parts = {stacks},
         .heeded = classes | header | threshold,
         .write = write_tree},
        {.chosen_by = format_choice::tree,
         .name = "callers",
         .parts = {stacks},
         .heeded = classes | header | threshold,
         .write = write_callers_tree},
        {.chosen_by = format_choice::breakdown,
         .parts = {symbols},
         .heeded = merges,
         .write = write_breakdown},
    };
    return formats;
}

const output_format* find_format(format_choice chosen_by, std::string_view name) {
    for (const output_format& format : output_formats())
        if (format.chosen_by == chosen_by && format.name == name)
            return &format;
    return nullptr;
}

} // namespace opsift
