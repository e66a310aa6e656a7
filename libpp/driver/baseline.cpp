// opreport --baseline: compares runs, and is a gate for CI.
// The runs of both sides are read as one profile that keeps its inputs apart, so each binary is opened once.
#include "libpp/compare/comparison.h"
#include "libpp/driver/advice.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/option_rules.h"
#include "libpp/format/compare/comparison_words.h"
#include "libutil++/error.h"

namespace opsift {
namespace {

constexpr int gate_failed = 3;

// A path is one run, even if it is an archive of several files.
void add_runs(std::span<const found_input> places, run_table& runs) {
    const found_input* first = nullptr;
    for (const found_input& place : places) {
        if (first == nullptr || place.name != first->name || place.path == first->path) {
            first = &place;
            runs.names.push_back(place.name);
        }
        runs.of_input.add(static_cast<u32>(runs.names.size() - 1));
    }
}

// Puts the baseline's inputs in front of the candidate's.
run_table add_baselines(const request& given, chosen_inputs& inputs) {
    const std::vector<std::string> paths = given.baseline.value();
    // What a shell makes of `--baseline old-* --input new-*` would be a comparison of the wrong runs.
    if (paths.size() == 1 && given.input && !inputs.spec.inputs.empty())
        fail("is {} a run of the baseline or of the candidate? Each run needs its own --baseline or --input, "
             "as in --baseline=old-{{1..5}}.data",
             inputs.spec.inputs.front());
    std::vector<found_input> places;
    for (const std::string& path : paths)
        std::ranges::move(locate_inputs(path), std::back_inserter(places));

    run_table runs;
    add_runs(places, runs);
    runs.baselines = runs.names.size();
    add_runs(inputs.places, runs);
    inputs.places.insert(inputs.places.begin(), places.begin(), places.end());
    if (std::ranges::count(inputs.places, "-", &found_input::path) > 1)
        fail("standard input can be read only once");
    return runs;
}

// A filter that misses a whole side, such as the path of one build, would otherwise pass for a change.
void warn_of_empty_runs(const report& all_runs, const run_table& runs, diagnostics& messages) {
    std::vector<bool> has_samples(runs.names.size());
    for (const profile_class& column : all_runs.classes)
        has_samples[runs.of_input[column.input]] = true;
    for (size_t run = 0; run < has_samples.size(); ++run)
        if (!has_samples[run])
            messages.warn(
                fmt::format("warning: no sample of {} is selected, so its cost is 0", runs.names[run]));
}

} // namespace

int compare_with_baseline(request& given, tool_run& steps) {
    diagnostics& messages = steps.messages();
    chosen_inputs inputs = steps.choose_inputs(given.words);
    const run_table runs = add_baselines(given, inputs);
    const output_format& format = settle_options(given, inputs.has_session(), messages);
    format_options layout = steps.layout();
    const comparison_options options{.is_inclusive = given.inclusive,
                                     .wants_trees = format.parts.has(report_part::stacks),
                                     .limit = given.fail_above.value(),
                                     .content = steps.query_for({})};
    const analysis all_runs = steps.analyse(inputs, options_for_runs(options));
    if (options.is_inclusive)
        require_stacks(*all_runs.named.source, "--inclusive");

    const comparison compared = compare_runs(all_runs.built, runs, options, steps.images());
    steps.log("compared the runs");
    warn_of_empty_runs(all_runs.built, runs, messages);
    if (format.is_page)
        layout.doubts = doubts_to_show(all_runs);
    layout.warnings = warnings_to_show(messages);
    write_report(steps, [&](output& out) { format.write_comparison(compared, layout, out); });
    if (steps.around().shows_notes)
        note_doubts(all_runs, messages);
    if (compared.gate_failures() == 0)
        return 0;
    // The text report has just said so, unless it went to a file.
    if (&format != &default_format() || given.output_file || !layout.show_header)
        messages.warn(gate_sentence(compared));
    return gate_failed;
}

} // namespace opsift
