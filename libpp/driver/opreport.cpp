#include "libpp/annotate/source_search.h"
#include "libpp/arrange/class_axis.h"
#include "libpp/compare/difference.h"
#include "libpp/driver/advice.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/header.h"
#include "libpp/driver/idle_filters.h"
#include "libpp/driver/next_commands.h"
#include "libpp/driver/option_rules.h"
#include "libpp/driver/tool_run.h"
#include "libpp/report/analysis/function_views.h"
#include "libpp/report/symbol_match.h"

#include <algorithm>
#include <utility>

namespace opsift {
namespace {

part_set parts_of(const request& given, const output_format& format) {
    using enum report_part;
    return part_set(format.parts)
        .add(symbols, given.symbols || given.cover_set)
        .add(lines, given.debug_info)
        .add(details, given.details)
        .add(code, given.details && format.shows_code)
        .add(graph, given.callgraph)
        .add(places, given.function || (given.tree && given.debug_info))
        .add(inclusive, given.inclusive);
}

// The strips of a timeline need the threads apart, even if the page's classes do not.
void arrange_page(const request& given, const chosen_inputs& inputs, axes& kept, format_options& layout) {
    layout.separated = kept;
    if (!may_have_timeline(inputs))
        return;
    layout.separated.tgid &= given.separate.value().tgid;
    layout.separated.tid &= given.separate.value().tid;
    kept.tgid = kept.tid = true;
}

void check_stacks(const request& given, const output_format& format, const profile& samples) {
    if (given.inclusive || given.tree)
        require_stacks(samples, given.inclusive ? "--inclusive" : "--tree");
    if (format.needs_whole_stacks)
        require_stacks(samples, "--format=" + std::string(format.name));
}

void describe(const request& given, const std::vector<analysis>& sides, const output_format& format,
              diagnostics& messages, format_options& layout) {
    const report& built = (sides.front().named.source ? sides.front() : sides.back()).built;
    layout.header = header_lines(given, built, format.has_one_axis);
    if (sides.size() > 1 && sides.front().named.source && sides.back().named.source)
        add_second_profile(given, sides.back().built, layout.header);
    if (format.lacks_fractions)
        warn_of_fractions(*built.source, messages);
    if (format.has_tracks)
        tell_of_events_left_out(built, messages);
    if (format.is_page)
        layout.doubts = doubts_to_show(sides.front());
    layout.warnings = warnings_to_show(messages);
}

source_reader source_reader_of(const request& given, tool_run& steps, const output& out) {
    return
        [&out, read = confined_reader(steps.images(), given.source_dirs.value(), !given.root.value().empty(),
                                      steps.messages())](std::string_view name) {
            source_text source = read(name);
            out.protect(source.path);
            return source;
        };
}

std::vector<function_view> chosen_functions(const request& given, tool_run& steps, const query& asked,
                                            const report& built) {
    if (!given.function)
        return {};
    const word_list& patterns = given.function.parsed;
    std::vector<function_view> views = view_functions(
        built, match_symbols(*built.source, built.symbols, steps.images(), asked, "--function", patterns),
        asked.threshold, asked.pool);
    advise_on_functions(given, built, views, steps.messages());
    return views;
}

// The filters may empty one side of a diff, but for a session, only to match OProfile. It is then the other
// side's report without rows.
std::vector<analysis> analyse_sides(tool_run& steps, const std::vector<chosen_inputs>& sides,
                                    const query& options, const output_format& format) {
    std::vector<analysis> results(sides.size());
    bool may_be_empty = sides.size() > 1;
    for (size_t side = 0; side < sides.size(); ++side) {
        try {
            results[side] = steps.analyse(sides[side], options, format);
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
    if (sides.size() > 1 && options.demangle == demangling::compact) {
        // A function has one name on both sides, even if only one has its namesake.
        report& before = results.front().built;
        report& after = results.back().built;
        const report_symbols both[] = {{before.source, &before.symbols}, {after.source, &after.symbols}};
        after.storage.push_back(compact_symbols(both, steps.images(), options.pool));
        before.storage.push_back(after.storage.back());
    }
    return results;
}

void give_overview(const request& given, tool_run& steps, const chosen_inputs& inputs,
                   const output_format& format) {
    query needed = steps.query_for({report_part::lines, report_part::stacks});
    needed.arranging.kept = {.tgid = true, .tid = true};
    const named_profile named = steps.read_named(inputs, needed);
    const time_window window = given.time.value().value_or(time_window());
    const auto check_filters = [&](const report& built) {
        for (const auto& [filter, text] : find_idle_filters(given, needed, built, steps.images()))
            steps.messages().tell(text);
    };
    overview made = build_overview(named, {steps.query_for({}), steps.filters_in_force(inputs), window,
                                           !given.demangle || needed.demangle == demangling::compact,
                                           !names_time_event(inputs.spec), check_filters});
    made.next = next_commands(given, made);
    steps.log("built the overview");
    write_report(steps, [&](output& out) {
        source_lines sources(given.no_source ? source_reader() : source_reader_of(given, steps, out));
        for (top_list& list : made.lists)
            for (top_entry& entry : list.entries)
                if (entry.line != 0)
                    entry.text = sources.text(entry.file, entry.line);
        for (const std::string& path : sources.quoted())
            out.limit_permissions_to(path);
        format_options layout = steps.layout();
        layout.warnings = warnings_to_show(steps.messages());
        format.write_overview(made, layout, out);
    });
}

} // namespace

int opreport(request& given, const surroundings& around) {
    diagnostics& messages = around.messages;
    settle_conflicts(given);
    tool_run steps(given, around, "samples directory.");
    if (given.baseline)
        return compare_with_baseline(given, steps);

    std::vector<chosen_inputs> sides;
    sides.reserve(given.sides.size());
    for (const word_list& side : given.sides)
        sides.push_back(steps.choose_inputs(side));
    const bool reads_a_session = std::ranges::any_of(sides, &chosen_inputs::has_session);
    const output_format& format = settle_options(given, reads_a_session, messages);
    if (given.overview) {
        give_overview(given, steps, sides.front(), format);
        return 0;
    }
    if (given.threads) {
        report_threads(steps, sides.front(), format);
        return 0;
    }
    if (format.write_code) {
        write_for_compiler(steps, sides.front(), format);
        return 0;
    }
    query options = steps.query_for(parts_of(given, format));
    options.arranging.orders_by_thread = options.order.is_nested = format.is_nested;
    if (format.has_tracks)
        options.arranging.kept = {.tgid = true, .tid = true, .input = true};
    format_options layout = steps.layout();
    if (format.is_page)
        arrange_page(given, sides.front(), options.arranging.kept, layout);

    // In a diff the threshold is for the changes, and in a page for whatever its reader chooses.
    query each = options;
    each.threshold = sides.size() > 1 || format.is_page ? 0 : options.threshold;
    const std::vector<analysis> results = analyse_sides(steps, sides, each, format);
    for (const analysis& side : results)
        check_stacks(given, format, *side.built.source);
    const report& first = results.front().built;
    const report& last = results.back().built;
    advise_on_lines(last, around.shows_notes, messages);
    const std::vector<function_view> views = chosen_functions(given, steps, options, last);
    layout.is_brief = !given.threshold;
    describe(given, results, format, messages, layout);

    write_report(steps, [&](output& out) {
        if (quotes_sources(given) && !given.no_source)
            layout.read_source = source_reader_of(given, steps, out);
        if (sides.size() > 1) {
            check_comparable(*first.source, first.classes, *last.source, last.classes);
            format.write_difference(compare_shares(first, last, options), layout, out);
        } else if (given.function) {
            format.write_functions(first, views, layout, out);
        } else {
            format.write(first, layout, out);
        }
    });
    steps.log("wrote the report");
    if (!around.shows_notes) {
        around.on_done(0);
        return 0;
    }
    note_doubts((results.back().named.source ? results.back() : results.front()), messages, format.is_page);
    if (last.summary && &format == &default_format() && !sides.front().has_session())
        messages.note("note: for threads, functions and lines on one screen: " + overview_command(given));
    return 0;
}

} // namespace opsift
