#include "pp/options/opreport_options.h"

#include "libpp/driver/baseline.h"
#include "libpp/format/text/analyses.h"
#include "libpp/format/text/tree.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "pp/options/presets.h"
#include "pp/options/settings.h"

namespace opsift {
namespace {

constexpr option report_kinds[] = {
    {"symbols", 'l', nullptr, "list symbols, not images"},
    {"details", 'd', nullptr, "list each symbol's addresses too"},
    {"callgraph", 'c', nullptr, "list each symbol's callers and callees"},
    {"inclusive", 0, nullptr, "add the samples on whose stack a symbol is, and sort by them"},
    {"cover-set", 0, "PCT", "list the fewest symbols that make up PCT of each event"},
    {"breakdown", 0, nullptr, "divide each event among application, libraries, kernel and JIT code"},
    {"tree", 0, "callees|callers", "draw the call tree from the roots down (--tree) or the samples up", false,
     "callees"},
    {"data-addresses", 0, nullptr, "report on the data that was touched, not the code"},
};

constexpr option stack_options[] = {
    {"inline", 0, nullptr, "make each inlined call a frame of its own"},
    {"focus", 0, "REGEX", "keep only the samples that have such a frame", true},
    {"ignore", 0, "REGEX", "drop the samples that have such a frame", true},
    {"hide", 0, "REGEX", "remove such frames, and keep their samples", true},
};

constexpr option output_options[] = {
    {"format", 0, "NAME", "text (default), xml, csv, json, folded, pprof, callgrind, html or markdown"},
    {"xml", 'X', nullptr, "the same as --format=xml"},
    {"output-file", 'o', "FILE", "write there, not to standard output"},
    {"debug-info", 'g', nullptr, "add source files and lines"},
    {"show-address", 'w', nullptr, "add addresses"},
    {"accumulated", 'a', nullptr, "add running sums"},
    {"global-percent", '%', nullptr, "make indented shares those of the total"},
    {"long-filenames", 'f', nullptr, "show full paths"},
    {"no-header", 'n', nullptr, "leave out the header and the headings"},
    {"sort", 's', "KEYS", "by sample, image, app-name, symbol, debug or vma"},
    {"reverse-sort", 'r', nullptr, "reverse the order"},
    {"label", 0, "KEY=VALUE", "add a column or a tag to csv, json, pprof, callgrind or html", true},
    {"source-dirs", 0, "DIRS", "let html take source text from beneath these too"},
    {"no-source", 0, nullptr, "put no source text into html"},
};

bool is_column(const arguments& given, std::string_view key) {
    if (is_among(key, {"event", "count", "unitmask", "tgid", "tid", "cpu", "input", "app", "image", "symbol",
                       "vma", "file", "line", "samples", "period", "build_id", "inclusive_samples",
                       "inclusive_period", "comm"}))
        return true;
    if (given.has("baseline"))
        return is_among(key, {"baseline", "candidate", "change", "low", "high", "verdict", "unit",
                              "fails_gate", "baseline_runs", "candidate_runs"});
    return split_sides(given.words).size() > 1 && is_among(key, {"baseline_samples", "baseline_period"});
}

named_values labels_of(const arguments& given) {
    named_values labels;
    for (const std::string& text : given.values("label")) {
        const size_t equals = text.find('=');
        if (equals == 0 || equals == std::string::npos)
            fail("--label {}: write it as KEY=VALUE", text);
        const std::string key = text.substr(0, equals);
        if (is_column(given, key))
            fail("--label {}: {} is the name of a column already", text, key);
        std::erase_if(labels, [&](const auto& label) { return label.first == key; });
        labels.emplace_back(key, text.substr(equals + 1));
    }
    return labels;
}

named_values echoed_settings(const arguments& given, const word_list& specification) {
    named_values settings;
    if (!specification.empty())
        settings.emplace_back("session", join(specification, ","));
    for (std::string name : {"debug-info", "details", "image-path", "merge", "exclude-dependent",
                             "exclude-symbols", "include-symbols"}) {
        if (!given.has(name))
            continue;
        const std::string value = given.value(name).empty() ? "true" : join(given.list(name), ",");
        std::erase(name, '-');
        settings.emplace_back(name, value);
    }
    return settings;
}

const output_format& tree_format(const arguments& given) {
    static constexpr output_format down{.name = "tree", .parts = {report_part::stacks}, .write = write_tree};
    static constexpr output_format up{
        .name = "tree", .parts = {report_part::stacks}, .write = write_callers_tree};
    const std::string direction = given.value("tree");
    if (direction != "callees" && direction != "callers")
        fail("--tree={}: give callees or callers", direction);
    return direction == "callers" ? up : down;
}

} // namespace

std::vector<option_group> opreport_options() {
    return {{"Reports:", report_kinds},
            input_options(),
            sample_options(),
            selection_options(),
            {"Stacks:", stack_options},
            baseline_options(),
            {"Output:", output_options},
            preset_options()};
}

void check_values(const arguments& given) {
    if (given.value("format") != "markdown")
        format_of(given);
    format_options_of(given, {});
    arrange_options_of(given);
    time_window_of(given);
    stack_filters_of(given);
}

std::string format_name(const arguments& given) {
    return given.value("format", given.has("xml") ? "xml" : "text");
}

const output_format& format_of(const arguments& given) {
    static constexpr output_format breakdown{
        .name = "text", .parts = {report_part::symbols}, .write = write_breakdown};
    const std::string name = format_name(given);
    std::vector<std::string> names;
    for (const output_format& format : output_formats()) {
        if (format.name == name)
            return given.has("tree") ? tree_format(given) : given.has("breakdown") ? breakdown : format;
        names.emplace_back(format.name);
    }
    fail("unknown format: {}\nThe choices are: {}.", name, join(names, ", "));
}

part_set parts_of(const arguments& given, const output_format& format) {
    using enum report_part;
    return part_set(format.parts)
        .add(symbols, given.has("symbols") || given.has("cover-set"))
        .add(lines, given.has("debug-info"))
        .add(details, given.has("details"))
        .add(code, format.name == "xml" && given.has("details"))
        .add(graph, given.has("callgraph"))
        .add(inclusive, given.has("inclusive"));
}

format_options format_options_of(const arguments& given, const word_list& specification) {
    return {.show_header = !given.has("no-header"),
            .show_addresses = given.has("show-address"),
            .accumulated = given.has("accumulated"),
            .global_percent = given.has("global-percent"),
            .long_filenames = given.has("long-filenames"),
            .separates_comms = separated_axes(given).comm,
            .threshold = query_of(given, {}).threshold,
            .labels = labels_of(given),
            .settings = echoed_settings(given, specification),
            .command_line = given.typed.empty() ? "opreport" : "opreport " + join(given.typed, " "),
            .pool = workers_of(given)};
}

} // namespace opsift
