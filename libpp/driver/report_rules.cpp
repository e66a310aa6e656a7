// Which of opreport's options suit which reports.
#include "libpp/driver/option_rules.h"
#include "libutil++/error.h"

#include <algorithm>

namespace opsift {
namespace {

// That of --format or --xml, which --tree and --breakdown leave at text.
const output_format& named_format(const request& r) {
    return *r.format.value_or(r.xml.value_or(&default_format()));
}

const output_format& shown_format(const request& r) {
    return *r.tree.value_or(r.breakdown.value_or(&named_format(r)));
}

bool asks_for_symbols(const request& r) {
    return r.overview || r.symbols || r.by || r.function || r.timeline || r.inclusive || r.cover_set ||
           r.details || r.callgraph;
}

// Whether it has a row for each image or symbol of each program.
bool is_table(const request& r) {
    return shown_format(r).heeds(option_kind::rows) && !r.baseline;
}

// XML always has symbols, but wants them asked for all the same, only to match OProfile.
bool lacks_symbols(const request& r) {
    return is_table(r) && !asks_for_symbols(r);
}

// The first key of --by that `unsuits`, under its name.
template <class Unsuits>
circumstance key_that(const request& r, Unsuits unsuits) {
    const auto found = std::ranges::find_if(r.by.parsed, unsuits);
    return r.by && found != r.by.parsed.end() ? circumstance{true, name_of(*found)} : circumstance{};
}

// Those of --by come first, as other rules would name a remedy that does not suit it.
std::vector<rule> key_conflicts(request& r) {
    using enum group_key;
    const output_format& format = named_format(r);
    const group_query by{r.by.value()};
    const circumstance grouped{bool(r.by), "", {&r.by}};
    const auto is_no_key = [&](order_key key) {
        return key != order_key::sample && !(group_key_of(key) && by.has(*group_key_of(key)));
    };
    return {
        {{&r.callgraph, &r.details, &r.tree, &r.breakdown, &r.cover_set, &r.show_address},
         grouped,
         "--{0} is incompatible with --by"},
        {{&r.global_percent},
         grouped,
         "--global-percent is meaningless with --by, whose shares are all of the total"},
        {{&r.separate}, grouped, "--separate is incompatible with --by: add its words to the keys"},
        {{&r.debug_info}, grouped, "--debug-info is incompatible with --by: add line to the keys"},
        {{&r.format, &r.xml},
         {r.by && (!format.heeds(option_kind::rows) || format.is_nested), format.name, {&r.by}},
         "--format={1} has no place for the rows of --by: use text, csv or json"},
        {{&r.by},
         {r.sides.size() > 1},
         "differential profiles are incompatible with --by: compare with --baseline"},
        {{&r.baseline},
         key_that(r, [](group_key key) { return key == tid || key == tgid; }),
         "--by={1} is incompatible with --baseline, as ids differ between runs: use comm or app"},
        {{&r.baseline},
         key_that(r, [](group_key key) { return key == input; }),
         "--by=input is incompatible with --baseline, for which each input is a run"},
        {{&r.sort},
         {r.by && std::ranges::any_of(r.sort.value(), is_no_key), "", {&r.by}},
         "with --by, --sort takes sample, and image, app-name, symbol or debug (for file and line) if it is "
         "among the keys"},
        {{&r.include_file, &r.exclude_file},
         {!by.has_files()},
         "--{0} chooses source files, so it needs --by=line or --by=file"},
    };
}

std::vector<rule> function_conflicts(request& r) {
    const circumstance viewed{bool(r.function), "", {&r.function}};
    return {
        {{&r.by, &r.baseline, &r.callgraph, &r.details, &r.tree, &r.breakdown, &r.cover_set, &r.show_address,
          &r.accumulated, &r.global_percent, &r.sort, &r.reverse_sort, &r.include_symbols, &r.exclude_symbols,
          &r.ratio},
         viewed,
         "--{0} is incompatible with --function"},
        {{&r.format, &r.xml},
         {r.function && !named_format(r).write_functions, named_format(r).name, {&r.function}},
         "--format={1} has no place for --function: use text, csv or json"},
        {{&r.function}, {r.sides.size() > 1}, "differential profiles are incompatible with --function"},
    };
}

std::vector<rule> overview_conflicts(request& r) {
    const circumstance viewed{r.overview, "", {&r.overview}};
    return {
        {{&r.symbols, &r.by, &r.inclusive, &r.baseline, &r.callgraph, &r.details, &r.tree, &r.breakdown,
          &r.cover_set, &r.function, &r.ratio, &r.separate},
         viewed,
         "--{0} is incompatible with --overview"},
        {{&r.include_symbols, &r.exclude_symbols},
         viewed,
         "--{0} is incompatible with --overview: use --focus, --ignore or --hide"},
        {{&r.format, &r.xml},
         {r.overview && !named_format(r).write_overview, named_format(r).name, {&r.overview}},
         "--format={1} has no place for --overview: use text, markdown, csv or json"},
        {{&r.overview}, {r.sides.size() > 1}, "differential profiles are incompatible with --overview"},
    };
}

// Its lists, their order and their columns are fixed.
rule idle_in_overview(request& r) {
    return {{&r.threshold, &r.merge, &r.sort, &r.reverse_sort, &r.debug_info, &r.show_address, &r.accumulated,
             &r.global_percent, &r.long_filenames, &r.no_header, &r.label},
            {r.overview},
            "warning: --{0} has no effect with --overview"};
}

std::vector<rule> time_conflicts(request& r) {
    const output_format& format = named_format(r);
    const circumstance listed{r.threads, "--threads", {&r.threads}};
    const std::vector<setting*> other_reports{
        &r.baseline,       &r.callgraph, &r.details,    &r.tree,         &r.breakdown,
        &r.cover_set,      &r.ratio,     &r.debug_info, &r.show_address, &r.accumulated,
        &r.global_percent, &r.function,  &r.overview};
    constexpr std::string_view incompatible = "--{0} is incompatible with {1}";
    const circumstance either{
        r.threads || r.timeline, r.threads ? listed.label : "--timeline", {&r.threads, &r.timeline}};
    return {
        {other_reports, either, incompatible},
        {{&r.timeline, &r.symbols, &r.by, &r.inclusive, &r.separate, &r.sort, &r.reverse_sort,
          &r.data_addresses},
         listed,
         incompatible},
        {{&r.focus, &r.ignore, &r.hide, &r.show, &r.collapse_recursion, &r.include_symbols,
          &r.exclude_symbols, &r.exclude_dependent},
         listed,
         "--{0} is incompatible with --threads, which lists whole threads: use --by=tid event:wall"},
        {{&r.format, &r.xml},
         {either.holds && !format.write_threads, either.label, either.causes},
         "{1} is written as text, csv or json"},
        {{&r.threads, &r.timeline},
         {r.sides.size() > 1},
         "differential profiles are incompatible with --{0}"},
    };
}

std::vector<rule> conflicts(request& r, bool reads_a_session) {
    const output_format& format = named_format(r);
    const auto format_that = [&](bool holds) {
        return circumstance{holds, format.name, {&r.format, &r.xml}};
    };
    const bool is_difference = r.sides.size() > 1;
    const circumstance no_text = format_that(&format != &default_format());
    const circumstance no_symbols{lacks_symbols(r)};
    using enum option_kind;
    return {
        {{&r.fail_above},
         {!r.baseline},
         "--fail-above needs runs to compare with: give them with --baseline"},
        {{&r.baseline},
         {is_difference},
         "--baseline is incompatible with {{ }} {{ }}: give the candidate's runs with --input"},
        {{&r.callgraph, &r.details, &r.tree, &r.debug_info, &r.show_address, &r.accumulated, &r.cover_set,
          &r.breakdown, &r.global_percent, &r.long_filenames, &r.sort, &r.reverse_sort, &r.separate,
          &r.ratio},
         {bool(r.baseline), "", {&r.baseline}},
         "--{0} is incompatible with --baseline, which lists symbols by the size of their change"},
        {{&r.format, &r.xml},
         {r.baseline && !format.write_comparison, format.name},
         "--format={1} is incompatible with --baseline\nThe choices are: text, markdown, csv, json, html."},
        {{&r.xml, &r.callgraph, &r.details, &r.breakdown, &r.cover_set, &r.show_address, &r.accumulated,
          &r.sort, &r.reverse_sort, &r.ratio},
         {bool(r.tree), "", {&r.tree}},
         "--{0} is incompatible with --tree"},
        {{&r.tree}, no_text, "--tree is text, so it is incompatible with --format={1}"},
        {{&r.xml}, format_that(&format != r.xml.value()), "--format={1} is incompatible with --xml"},
        {{&r.breakdown}, no_text, "--breakdown is text only, and so incompatible with --format={1}"},
        {{&r.callgraph, &r.details, &r.inclusive, &r.cover_set, &r.ratio},
         {bool(r.breakdown), "", {&r.breakdown}},
         "--breakdown is incompatible with --{0}"},
        {{&r.format},
         {!format.write && !format.write_code && !r.baseline && !r.overview, format.name},
         "--format={1} is for comparisons and first looks: it needs --baseline or --overview"},
        {{&r.focus, &r.ignore, &r.hide, &r.show, &r.collapse_recursion, &r.include_symbols,
          &r.exclude_symbols, &r.find_functions},
         format_that(format.write_code != nullptr),
         "--{0} is incompatible with --format={1}, which has all of a binary's own symbols"},
        {{&r.data_addresses},
         format_that(format.write_code && format.code != code_part::variables),
         "--data-addresses is incompatible with --format={1}, which is of code: use llvm-data"},
        {{&r.callgraph}, {r.details, "", {&r.details}}, "--callgraph is incompatible with --details"},
        {{&r.callgraph, &r.details, &r.cover_set, &r.breakdown, &r.tree, &r.xml, &r.ratio},
         {is_difference},
         "differential profiles are incompatible with --{0}"},
        {{&r.format},
         {is_difference && !format.write_difference, format.name},
         "differential profiles are incompatible with --format={1}: use text, csv or json, or compare with "
         "--baseline"},
        {{&r.accumulated}, format_that(format.refuses(columns)), "--accumulated is incompatible with --{1}"},
        {{&r.global_percent},
         format_that(format.refuses(columns)),
         "--global_percent is incompatible with --{1}"},
        {{&r.inclusive},
         format_that(format.refuses(inclusive_costs)),
         "--inclusive is incompatible with --{1}, which has no place for it"},
        {{&r.callgraph},
         format_that(format.refuses(arcs)),
         "--callgraph is incompatible with --format={1}, which has no place for arcs: use json or callgrind"},
        {{&r.cover_set},
         format_that(!format.heeds(rows)),
         "--cover-set chooses rows, so it needs a table: use text, xml, csv or json"},
        {{&r.ratio},
         format_that(!format.heeds(rows) || format.is_nested),
         "--format={1} has no place for --ratio: use text, csv or json"},
        {{&r.show_address}, no_symbols, "--show-address is meaningless without --symbols"},
        {{&r.debug_info, &r.accumulated},
         no_symbols,
         "--debug-info and --accumulated are meaningless without --symbols"},
        {{&r.include_symbols, &r.exclude_symbols},
         no_symbols,
         "--exclude-symbols and --include-symbols are meaningless without --symbols"},
        {{&r.sort},
         {no_symbols.holds && std::ranges::count(r.sort.value(), order_key::vma) != 0},
         "--sort=vma is meaningless without --symbols"},
        {{&r.global_percent},
         {asks_for_symbols(r) && !r.details && !r.callgraph, "", {&r.symbols, &r.inclusive, &r.cover_set}},
         "--global-percent is meaningless with --symbols and without --details or --callgraph"},
        {{&r.inclusive, &r.tree, &r.focus, &r.ignore, &r.hide, &r.show, &r.collapse_recursion, &r.time,
          &r.data_addresses},
         {reads_a_session},
         ""},
        {{&r.format}, {reads_a_session && format.needs_whole_stacks}, ""},
    };
}

// Only a session starts with its threads, CPUs and unit masks apart, and only tables list a library for each
// program. `all`, `unitmask` and XML are what programs ask for, whatever the input, and they expect no
// message.
bool merges_nothing(const request& r, bool reads_a_session) {
    const merging merged = r.merge.value();
    return !reads_a_session && !r.threads && !shown_format(r).is_nested && !r.separate && !merged.all &&
           !merged.unit_mask && !(merged.lib && is_table(r));
}

std::vector<rule> idle_options(request& r, bool reads_a_session) {
    constexpr std::string_view no_effect = "warning: --{0} has no effect on {1} output";
    using enum option_kind;
    const output_format& format = shown_format(r);
    const std::string_view name = r.tree ? r.tree.name : r.breakdown ? r.breakdown.name : format.name;
    const auto without = [&](option_kind kind) { return circumstance{!format.heeds(kind), name}; };
    const circumstance comparison{bool(r.baseline), "comparison"};
    const bool is_summary = lacks_symbols(r) && !format.parts.has(report_part::symbols);
    const bool has_patterns = r.focus || r.ignore || r.hide || r.show;
    return {
        {{&r.sort},
         {format.is_nested, name},
         "warning: sort options ignored because they are incompatible with --{1}"},
        {{&r.symbols},
         {r.by && !group_query{r.by.value()}.has(group_key::symbol)},
         "warning: --symbols has no effect with --by: add symbol to the keys"},
        {{&r.label}, without(labels), no_effect},
        {{&r.threshold}, without(threshold), no_effect},
        {{&r.no_source, &r.source_dirs},
         r.baseline ? comparison : circumstance{!quotes_sources(r), name},
         no_effect},
        {{&r.no_header, &r.show_address}, without(header), no_effect},
        {{&r.accumulated, &r.global_percent}, without(columns), no_effect},
        // Whole paths are printed anyway, but they may change the order.
        {{&r.long_filenames},
         {!format.heeds(columns) && !(is_table(r) && r.sort) && !(r.tree && r.debug_info), name},
         no_effect},
        {{&r.sort}, {is_summary, "summary"}, no_effect},
        {{&r.sort, &r.reverse_sort}, without(rows), no_effect},
        {{&r.debug_info}, r.tree ? circumstance{} : without(rows), no_effect},
        {{&r.symbols}, r.baseline ? comparison : without(rows), no_effect},
        {{&r.details, &r.callgraph, &r.inclusive}, r.baseline ? circumstance{} : without(rows), no_effect},
        {{&r.separate}, without(separation), no_effect},
        {{&r.merge}, without(merges), no_effect},
        {{&r.merge},
         {merges_nothing(r, reads_a_session)},
         "warning: --merge has no effect, as this report keeps none of that apart"},
        {{&r.demangle, &r.inlined, &r.find_functions, &r.trust_binaries},
         {is_summary && !has_patterns, "summary"},
         no_effect},
        {{&r.demangle, &r.inlined}, {format.write_code != nullptr, name}, no_effect},
        {{&r.demangle},
         {r.breakdown && !has_patterns && !r.include_symbols && !r.exclude_symbols, name},
         no_effect},
        {{&r.skip_damaged},
         {!reads_a_session},
         "warning: --skip-damaged is for OProfile sessions, and none is read"},
    };
}

} // namespace

bool quotes_sources(const request& given) {
    const output_format& format = shown_format(given);
    const group_query by{given.by.value()};
    return format.heeds(option_kind::sources) || given.function || given.overview ||
           (&format == &default_format() && by.has(group_key::line) && !by.has(group_key::symbol));
}

void settle_conflicts(request& given, bool reads_a_session) {
    while (!enforce(overview_conflicts(given)) || !enforce(time_conflicts(given)) ||
           !enforce(function_conflicts(given)) || !enforce(key_conflicts(given)) ||
           !enforce(conflicts(given, reads_a_session))) {
    }
    if (given.sides.size() > 1 && lacks_symbols(given))
        fail("different profiles are meaningless without --symbols");
}

const output_format& settle_options(request& given, bool reads_a_session, diagnostics& messages) {
    settle_conflicts(given, reads_a_session);
    drop_idle({idle_in_overview(given)}, messages);
    drop_idle(idle_options(given, reads_a_session), messages);
    return shown_format(given);
}

} // namespace opsift
