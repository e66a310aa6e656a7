// The tables of output formats.
#include "libpp/format/html/comparison_page.h"
#include "libpp/format/html/profile_page.h"
#include "libpp/format/stacks/callgrind.h"
#include "libpp/format/stacks/folded.h"
#include "libpp/format/stacks/pprof.h"
#include "libpp/format/table/csv.h"
#include "libpp/format/table/json.h"
#include "libpp/format/text/text.h"
#include "libpp/format/xml/xml.h"

namespace opsift {

std::span<const output_format> output_formats() {
    using enum report_part;
    static constexpr output_format formats[] = {
        {.name = "text",
         .has_one_axis = true,
         .write = write_text,
         .write_difference = write_text_difference},
        {.name = "xml", .parts = {symbols}, .write = write_xml, .is_nested = true},
        {.name = "csv", .write = write_csv, .write_difference = write_csv_difference},
        {.name = "json", .write = write_json, .write_difference = write_json_difference},
        // They have no rows that a sample could belong to, so they keep every frame given.
        {.name = "folded",
         .parts = {stacks},
         .write = write_folded,
         .needs_whole_stacks = true,
         .keeps_inlined = true},
        {.name = "pprof", .parts = {places}, .write = write_pprof},
        {.name = "callgrind", .parts = {places}, .write = write_callgrind},
        {.name = "html", .parts = {lines, details, stacks}, .write = write_html},
    };
    return formats;
}

std::span<const comparison_format> comparison_formats() {
    static constexpr comparison_format formats[] = {
        {"text", write_text_comparison},       {"markdown", write_markdown_comparison},
        {"csv", write_csv_comparison},         {"json", write_json_comparison},
        {"html", write_html_comparison, true},
    };
    return formats;
}

} // namespace opsift
