#include "libpp/driver/option_rules.h"

#include "libpp/format/common/format.h"
#include "libpp/format/compare/comparison_formats.h"
#include "libpp/spec/profile_spec.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "pp/options/opreport_options.h"

#include <algorithm>
#include <array>
#include <functional>

namespace opsift {
namespace {

// What is true of the report that was asked for.
enum trait : u32 {
    text = 1U << 0, // a table of images or symbols, or a comparison
    xml = 1U << 1,
    csv = 1U << 2,
    json = 1U << 3,
    folded = 1U << 4,
    pprof = 1U << 5,
    callgrind = 1U << 6,
    html = 1U << 7,
    markdown = 1U << 8,
    tree = 1U << 9,
    breakdown = 1U << 10,
    details = 1U << 11,
    symbols_alone = 1U << 12, // without details or a call graph
    no_symbols_asked = 1U << 13,
    summary = 1U << 14,
    unnamed = 1U << 15,  // a summary for which no filter needs names either
    unsorted = 1U << 16, // rows with whole paths, in the usual order
    difference = 1U << 17,
    baseline = 1U << 18,
    no_baseline = 1U << 19,
    other_format = 1U << 20, // than text
    no_such_comparison = 1U << 21,
    no_such_difference = 1U << 22,
    xml_and_other = 1U << 23,
    session = 1U << 24,
    no_session = 1U << 25,
    folded_session = 1U << 26,
    sorted_by_address = 1U << 27, // and no symbols are asked for
    markdown_alone = 1U << 28,
    unprinted = 1U << 29, // a breakdown in which no filter matches names
    nothing_to_merge = 1U << 30,
    comparison_page = 1U << 31,
};

constexpr u32 stack_formats = folded | pprof | callgrind | html;
constexpr u32 without_columns = stack_formats | csv | json | breakdown;

struct trait_words {
    u32 of;
    std::string_view label;                 // for the warning; empty if that is the name of the format
    std::array<std::string_view, 3> causes; // the options that bring it about
};

constexpr trait_words all_traits[] = {
    {tree, "tree", {"tree"}},
    {breakdown | unprinted, "breakdown", {"breakdown"}},
    {details, "", {"details"}},
    {symbols_alone, "", {"symbols", "inclusive", "cover-set"}},
    {summary | unnamed, "summary", {}},
    {comparison_page, "", {"format"}},
    {baseline, "comparison", {"baseline"}},
    {no_session, "", {}},
    {xml | csv | json | stack_formats | markdown | other_format | xml_and_other, "", {"format", "xml"}},
};

struct rule {
    std::array<std::string_view, 13> options;
    u32 reports; // any of these
    // {0} is the option, and {1} the report's label. Empty if whoever reads the input refuses it.
    std::string_view complaint;
};

constexpr rule conflicts[] = {
    {{"fail-above"}, no_baseline, "--fail-above needs runs to compare with: give them with --baseline"},
    {{"baseline"},
     difference,
     "--baseline is incompatible with {{ }} {{ }}: give the candidate's runs with --input"},
    {{"callgraph", "details", "tree", "debug-info", "show-address", "accumulated", "cover-set", "breakdown",
      "global-percent", "long-filenames", "sort", "reverse-sort", "separate"},
     baseline,
     "--{0} is incompatible with --baseline, which lists symbols by the size of their change"},
    {{"format", "xml"},
     no_such_comparison,
     "--format={1} is incompatible with --baseline\nThe choices are: text, markdown, csv, json, html."},
    {{"xml", "callgraph", "details", "breakdown", "cover-set", "debug-info", "show-address", "accumulated",
      "sort", "reverse-sort"},
     tree,
     "--{0} is incompatible with --tree"},
    {{"tree"}, other_format, "--tree is text, so it is incompatible with --format={1}"},
    {{"xml"}, xml_and_other, "--format={1} is incompatible with --xml"},
    {{"breakdown"}, other_format, "--breakdown is text only, and so incompatible with --format={1}"},
    {{"callgraph", "details", "inclusive", "cover-set"}, breakdown, "--breakdown is incompatible with --{0}"},
    {{"format"}, markdown_alone, "--format=markdown is for comparisons: it needs --baseline"},
    {{"callgraph"}, details, "--callgraph is incompatible with --details"},
    {{"callgraph", "details", "cover-set", "breakdown", "tree", "xml"},
     difference,
     "differential profiles are incompatible with --{0}"},
    {{"format"},
     no_such_difference,
     "differential profiles are incompatible with --format={1}: use text, csv or json, or compare with "
     "--baseline"},
    {{"accumulated"}, xml, "--accumulated is incompatible with --xml"},
    {{"global-percent"}, xml, "--global_percent is incompatible with --xml"},
    {{"inclusive"}, xml, "--inclusive is incompatible with --xml, which has no place for it"},
    {{"callgraph"},
     csv,
     "--callgraph is incompatible with --format=csv, which has no place for arcs: use json or callgrind"},
    {{"cover-set"},
     stack_formats,
     "--cover-set chooses rows, so it needs a table: use text, xml, csv or json"},
    {{"show-address"}, no_symbols_asked, "--show-address is meaningless without --symbols"},
    {{"debug-info", "accumulated"},
     no_symbols_asked,
     "--debug-info and --accumulated are meaningless without --symbols"},
    {{"include-symbols", "exclude-symbols"},
     no_symbols_asked,
     "--exclude-symbols and --include-symbols are meaningless without --symbols"},
    {{"sort"}, sorted_by_address, "--sort=vma is meaningless without --symbols"},
    {{"global-percent"},
     symbols_alone,
     "--global-percent is meaningless with --symbols and without --details or --callgraph"},
    {{"inclusive", "tree", "focus", "ignore", "hide", "time", "data-addresses"}, session, ""},
    {{"format"}, folded_session, ""},
};

constexpr std::string_view no_effect = "warning: --{0} has no effect on {1} output";

constexpr rule idle_options[] = {
    {{"sort"}, xml, "warning: sort options ignored because they are incompatible with --xml"},
    {{"label"}, text | tree | breakdown | xml | folded, no_effect},
    {{"threshold"}, folded | pprof | callgrind | breakdown, no_effect},
    {{"no-source", "source-dirs"}, (without_columns & ~html) | text | xml | tree | baseline, no_effect},
    {{"no-header", "show-address"}, without_columns | xml, no_effect},
    {{"accumulated", "global-percent"}, without_columns | tree, no_effect},
    {{"long-filenames"}, stack_formats | tree | breakdown | unsorted, no_effect},
    {{"sort"}, summary, no_effect},
    {{"sort", "reverse-sort", "debug-info"}, stack_formats | breakdown, no_effect},
    {{"symbols"}, stack_formats | tree | breakdown | baseline, no_effect},
    {{"details", "callgraph"}, stack_formats, no_effect},
    {{"inclusive"}, stack_formats | tree, no_effect},
    {{"separate"}, folded | breakdown, no_effect},
    {{"merge"}, folded, no_effect},
    {{"merge"}, nothing_to_merge, "warning: --merge has no effect, as this report keeps none of that apart"},
    {{"no-header"}, comparison_page, no_effect},
    {{"demangle", "inline", "find-functions", "trust-binaries"}, unnamed, no_effect},
    {{"demangle"}, unprinted, no_effect},
    {{"skip-damaged"}, no_session, "warning: --skip-damaged is for OProfile sessions, and none is read"},
};

u32 when(bool is_true, u32 traits) {
    return is_true ? traits : 0;
}

u32 traits_of_format(const arguments& given, bool is_difference) {
    constexpr std::pair<std::string_view, trait> formats[] = {{"xml", xml},     {"csv", csv},
                                                              {"json", json},   {"folded", folded},
                                                              {"pprof", pprof}, {"callgrind", callgrind},
                                                              {"html", html},   {"markdown", markdown}};
    const std::string name = format_name(given);
    const auto* known = std::ranges::find(formats, name, &std::pair<std::string_view, trait>::first);
    const u32 format = known == std::end(formats) ? 0U : known->second;
    const bool is_comparison = given.has("baseline");
    const bool writes_differences = std::ranges::any_of(output_formats(), [&](const output_format& next) {
        return next.name == name && next.write_difference;
    });
    // A comparison's page is not one of stacks.
    return (is_comparison && format == html ? comparison_page : format) | when(format != 0, other_format) |
           when(format == 0 && !given.has("tree") && !given.has("breakdown"), text) |
           when(given.has("xml") && format != xml, xml_and_other) |
           when(format == markdown && !is_comparison, markdown_alone) |
           when(is_difference && !writes_differences, no_such_difference) |
           when(is_comparison &&
                    std::ranges::count(comparison_formats(), name, &comparison_format::name) == 0,
                no_such_comparison);
}

// Only a session starts with its threads, CPUs and unit masks apart, and only tables list a library for each
// program. `all`, `unitmask` and XML are what programs ask for, whatever the input, and they expect no
// message.
bool merges_nothing(const arguments& given, u32 traits) {
    const std::vector<std::string> words = given.list("merge");
    const bool lists_libraries = (traits & (stack_formats | tree | breakdown | baseline)) == 0;
    return (traits & no_session) != 0 && (traits & xml) == 0 && !given.has("separate") &&
           std::ranges::none_of(words, [&](const std::string& word) {
               return is_among(word, {"all", "unitmask"}) || (lists_libraries && word.starts_with("lib"));
           });
}

u32 traits_of(const arguments& given, u32 of_inputs) {
    const auto has_any = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(names, [&](std::string_view name) { return given.has(name); });
    };
    const bool is_difference = split_sides(given.words).size() > 1;
    u32 traits = of_inputs | traits_of_format(given, is_difference) | when(is_difference, difference) |
                 when(given.has("tree"), tree) | when(given.has("breakdown"), breakdown) |
                 when(given.has("details"), details) | (given.has("baseline") ? baseline : no_baseline);
    const bool has_more = has_any({"details", "callgraph"});
    const bool has_symbols = has_more || has_any({"symbols", "inclusive", "cover-set"});
    // XML always has symbols, but wants them asked for all the same, only to match OProfile.
    const bool lacks_symbols = !has_symbols && (traits & (stack_formats | tree | breakdown | baseline)) == 0;
    const bool has_patterns = has_any({"focus", "ignore", "hide"});
    const bool is_summary = lacks_symbols && (traits & xml) == 0;
    traits |=
        when(has_symbols && !has_more, symbols_alone) | when(lacks_symbols, no_symbols_asked) |
        when(is_summary, summary) | when(is_summary && !has_patterns, unnamed) |
        when((traits & breakdown) != 0 && !has_patterns && !has_any({"include-symbols", "exclude-symbols"}),
             unprinted) |
        when(lacks_symbols && std::ranges::count(given.list("sort"), "vma") != 0, sorted_by_address) |
        when((traits & (csv | json | xml)) != 0 && !given.has("sort"), unsorted) |
        when(merges_nothing(given, traits), nothing_to_merge) |
        when((traits & session) != 0 && (traits & folded) != 0, folded_session);
    return traits;
}

const trait_words* words_for(u32 traits) {
    const auto* found =
        std::ranges::find_if(all_traits, [&](const trait_words& next) { return (next.of & traits) != 0; });
    return found == std::end(all_traits) ? nullptr : found;
}

std::string complaint_about(const arguments& given, const rule& broken, std::string_view name, u32 traits) {
    const trait_words* words = words_for(broken.reports & traits);
    return fmt::format(fmt::runtime(broken.complaint), name,
                       words && !words->label.empty() ? std::string(words->label) : format_name(given));
}

bool pass_over(arguments& given, std::string_view name) {
    return given.defaults.contains(name) && given.options.erase(std::string(name)) != 0;
}

// Passes over one default that is in a conflict, and says whether there was one.
bool resolve_conflict(arguments& given, u32 of_inputs, std::string& complaint) {
    const u32 traits = traits_of(given, of_inputs);
    complaint.clear();
    for (const rule& next : conflicts)
        for (const std::string_view name : next.options) {
            if ((next.reports & traits) == 0 || !given.has(name))
                continue;
            const trait_words* words = words_for(next.reports & traits);
            if (pass_over(given, name) ||
                (words && std::ranges::any_of(words->causes, std::bind_front(pass_over, std::ref(given)))))
                return true;
            if (complaint.empty())
                complaint = complaint_about(given, next, name, traits);
        }
    if (complaint.empty() && (traits & difference) != 0 && (traits & no_symbols_asked) != 0)
        complaint = "different profiles are meaningless without --symbols";
    return false;
}

void resolve_conflicts(arguments& given, u32 of_inputs) {
    std::string complaint;
    while (resolve_conflict(given, of_inputs, complaint)) {
    }
    if (!complaint.empty())
        throw error(complaint);
}

} // namespace

void settle_conflicts(arguments& given) {
    resolve_conflicts(given, 0);
}

void settle_options(arguments& given, bool reads_a_session, diagnostics& messages) {
    const u32 of_inputs = reads_a_session ? session : no_session;
    resolve_conflicts(given, of_inputs);
    const u32 traits = traits_of(given, of_inputs);
    for (const rule& next : idle_options)
        for (const std::string_view name : next.options)
            if ((next.reports & traits) != 0 && given.has(name) && !pass_over(given, name)) {
                messages.warn(complaint_about(given, next, name, traits));
                given.options.erase(std::string(name));
            }
}

} // namespace opsift
