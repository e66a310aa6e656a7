#include "pp/opreport_options.h"

#include "libpp/format/analyses.h"
#include "libpp/format/tree.h"
#include "libpp/report/build_report.h"
#include "libutil++/error.h"
#include "libutil++/file.h"
#include "libutil++/strings.h"
#include "pp/baseline.h"
#include "pp/presets.h"
#include "pp/settings.h"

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
    {"no-source", 0, nullptr, "put no source text into html"},
};

void refuse_if(bool is_wrong, std::string_view reason) {
    if (is_wrong)
        fail("{}", reason);
}

void check_difference(const arguments& given, const output_format& format) {
    for (const char* name : {"callgraph", "details", "cover-set", "breakdown", "tree"})
        if (given.has(name))
            fail("differential profiles are incompatible with --{}", name);
    refuse_if(format.name == "xml", "differential profiles are incompatible with --xml");
    if (format.write_difference == nullptr)
        fail("differential profiles are incompatible with --format={}: use text, csv or json, or compare "
             "with --baseline",
             format.name);
}

void check_without_symbols(const arguments& given, bool is_difference) {
    refuse_if(is_difference, "different profiles are meaningless without --symbols");
    refuse_if(given.has("show-address"), "--show-address is meaningless without --symbols");
    refuse_if(given.has("debug-info") || given.has("accumulated"),
              "--debug-info and --accumulated are meaningless without --symbols");
    refuse_if(given.has("include-symbols") || given.has("exclude-symbols"),
              "--exclude-symbols and --include-symbols are meaningless without --symbols");
    const std::vector<std::string> keys = given.list("sort");
    refuse_if(std::ranges::find(keys, "vma") != keys.end(), "--sort=vma is meaningless without --symbols");
}

const output_format& breakdown_format(const arguments& given, std::string_view format_name) {
    static constexpr output_format breakdown{
        .name = "text", .needs = {.symbols = true}, .write = write_breakdown};
    if (format_name != breakdown.name)
        fail("--breakdown is text only, and so incompatible with --format={}", format_name);
    for (const char* name : {"callgraph", "details", "inclusive", "tree", "cover-set"})
        if (given.has(name))
            fail("--breakdown is incompatible with --{}", name);
    return breakdown;
}

named_values labels_of(const arguments& given) {
    named_values labels;
    for (const std::string& text : given.values("label")) {
        const size_t equals = text.find('=');
        if (equals == 0 || equals == std::string::npos)
            fail("--label {}: write it as KEY=VALUE", text);
        const std::string key = text.substr(0, equals);
        if (is_among(key, {"event", "count", "unitmask", "tgid", "tid", "cpu", "input", "app", "image",
                           "symbol", "vma", "file", "line", "samples", "period", "build_id",
                           "inclusive_samples", "inclusive_period", "comm"}))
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
    static constexpr output_format down{.name = "tree", .needs = {.stacks = true}, .write = write_tree};
    static constexpr output_format up{.name = "tree", .needs = {.stacks = true}, .write = write_callers_tree};
    const std::string direction = given.value("tree");
    if (direction != "callees" && direction != "callers")
        fail("--tree={}: give callees or callers", direction);
    if (given.value("format", "text") != "text")
        fail("--tree is text, so it is incompatible with --format={}", given.value("format"));
    for (const char* name : {"xml", "callgraph", "details", "breakdown", "cover-set", "debug-info",
                             "show-address", "accumulated", "sort", "reverse-sort"})
        if (given.has(name))
            fail("--{} is incompatible with --tree", name);
    return direction == "callers" ? up : down;
}

// The profile chooses the path, so nothing is read that is larger than any source, or has no end.
std::optional<std::string> try_read_source(const std::string& path) {
    constexpr u64 largest_source = u64{64} << 20;
    try {
        const regular_file file(path);
        std::string text(std::min(file.size(), largest_source), '\0');
        text.resize(file.read_at(0, text));
        return text;
    } catch (const error&) {
        return std::nullopt;
    }
}

// Sources may have been copied with the binaries, or be on the machine that reports.
source_reader source_reader_of(const arguments& given) {
    if (given.has("no-source"))
        return {};
    return [root = given.value("root")](std::string_view path) {
        const std::string copy = root + '/' + std::string(path);
        return try_read_source(!root.empty() && exists(copy) ? copy : std::string(path));
    };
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

const output_format& format_of(const arguments& given) {
    if (given.has("tree"))
        return tree_format(given);
    const std::string name = given.value("format", given.has("xml") ? "xml" : "text");
    if (given.has("xml") && name != "xml")
        fail("--format={} is incompatible with --xml", name);
    if (given.has("breakdown"))
        return breakdown_format(given, name);
    std::vector<std::string> names;
    for (const output_format& format : output_formats()) {
        if (format.name == name)
            return format;
        names.emplace_back(format.name);
    }
    refuse_if(name == "markdown", "--format=markdown is for comparisons: it needs --baseline");
    fail("unknown format: {}\nThe choices are: {}.", name, join(names, ", "));
}

report_needs needs_of(const arguments& given, const output_format& format, bool is_difference) {
    const bool is_xml = format.name == "xml";
    const report_needs asked = complete({.symbols = given.has("symbols") || given.has("cover-set"),
                                         .details = given.has("details"),
                                         .code = is_xml && given.has("details"),
                                         .graph = given.has("callgraph"),
                                         .inclusive = given.has("inclusive")});
    refuse_if(asked.graph && asked.details, "--callgraph is incompatible with --details");
    if (is_difference)
        check_difference(given, format);
    refuse_if(is_xml && given.has("accumulated"), "--accumulated is incompatible with --xml");
    refuse_if(is_xml && given.has("global-percent"), "--global_percent is incompatible with --xml");
    refuse_if(is_xml && asked.inclusive, "--inclusive is incompatible with --xml, which has no place for it");
    refuse_if(
        asked.graph && format.name == "csv",
        "--callgraph is incompatible with --format=csv, which has no place for arcs: use json or callgrind");
    refuse_if(given.has("cover-set") && complete(format.needs).stacks,
              "--cover-set chooses rows, so it needs a table: use text, xml, csv or json");
    // XML always has symbols, but wants them asked for all the same, only to match OProfile.
    if (!asked.symbols && (is_xml || !complete(format.needs).symbols))
        check_without_symbols(given, is_difference);
    refuse_if(asked.symbols && !asked.details && !asked.graph && given.has("global-percent"),
              "--global-percent is meaningless with --symbols and without --details or --callgraph");

    report_needs needs = combine(asked, format.needs);
    needs.lines |= given.has("debug-info");
    return needs;
}

format_options format_options_of(const arguments& given, const word_list& specification) {
    return {.show_header = !given.has("no-header"),
            .show_addresses = given.has("show-address"),
            .accumulated = given.has("accumulated"),
            .global_percent = given.has("global-percent"),
            .long_filenames = given.has("long-filenames"),
            .separates_comms = separated_axes(given).comm,
            .threshold = report_options_of(given, {}).threshold,
            .labels = labels_of(given),
            .settings = echoed_settings(given, specification),
            .command_line = given.typed.empty() ? "opreport" : "opreport " + join(given.typed, " "),
            .pool = workers_of(given),
            .read_source = source_reader_of(given)};
}

} // namespace opsift
