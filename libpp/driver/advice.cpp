#include "libpp/driver/advice.h"

#include "libpp/driver/tool_run.h"
#include "libpp/format/common/amount.h"
#include "libpp/name/compact_names.h"
#include "libpp/report/analysis/function_views.h"
#include "libpp/report/costs.h"
#include "libpp/report/leading_measure.h"
#include "libpp/report/overview/doubts.h"
#include "libutil++/error.h"
#include "libutil++/formatting.h"
#include "libutil++/nearest.h"

#include <algorithm>

namespace opsift {
namespace {

std::vector<doubt> doubts_of(const analysis& result, bool is_time_offered) {
    return judge_trust(result.named, result.built, symbol_roles(result.built), is_time_offered).doubts;
}

std::string remedy_text(const remedy& help) {
    const auto& [text, image, build_id, percent] = help;
    return image.empty() ? text
                         : format_message("{:4.1f}% in {}{}: {}", percent, image,
                                          build_id.empty() ? "" : " (build id " + build_id + ")", text);
}

} // namespace

std::vector<std::string> warnings_to_show(const diagnostics& messages) {
    std::vector<std::string> warnings;
    for (const message& next : messages.messages())
        if (next.level == severity::warning)
            warnings.push_back(next.text);
    std::ranges::sort(warnings);
    return warnings;
}

void note_doubts(const analysis& result, diagnostics& messages, bool is_time_offered) {
    word_list lines;
    for (const doubt& found : doubts_of(result, is_time_offered)) {
        lines.push_back((lines.empty() ? "note: " : "and ") + found.finding + '.');
        for (const remedy& help : found.remedies)
            lines.push_back("  " + remedy_text(help));
    }
    if (!lines.empty())
        messages.note(join(lines, "\n"));
}

std::vector<std::pair<std::string, std::string>> doubts_to_show(const analysis& result) {
    std::vector<std::pair<std::string, std::string>> shown;
    for (const doubt& found : doubts_of(result, true)) {
        word_list lines;
        for (const remedy& help : found.remedies)
            lines.emplace_back(trim(remedy_text(help)));
        shown.emplace_back(found.finding, join(lines, "\n"));
    }
    return shown;
}

void advise_on_lines(const report& built, bool shows_notes, diagnostics& messages) {
    if (!built.grouping || !built.grouping->by.has_files() || built.rows.empty())
        return;
    const bool is_filtered = built.grouping->by.files.any();
    if (std::ranges::all_of(built.grouping->of_rows,
                            [](const group_values& each) { return each.line.file == nullptr; }))
        messages.warn(
            is_filtered
                ? "warning: no sample has a line in the files that were chosen; --by=file -f lists those "
                  "that have"
                : "warning: no sample has a source line; compile with -g, or install the debug information");
    else if (shows_notes && !is_filtered && !built.shown.empty() &&
             !built.keys_of(built.rows[built.shown.front()]).line.file)
        messages.note("note: the costliest code has no source lines, and --by=symbol,line names it. Compile "
                      "it with -g; JIT code has lines only in a jitdump");
    const auto is_of_system = [&](u32 index) {
        return is_system_path(built.keys_of(built.rows[index]).line.file_name());
    };
    constexpr size_t top_rows = 10;
    if (shows_notes && !is_filtered &&
        std::ranges::any_of(std::span(built.shown).first(std::min(built.shown.size(), top_rows)),
                            is_of_system))
        messages.note(
            "note: --exclude-file=/usr counts the system's code for the lines of yours that call it");
}

void advise_on_functions(const request& given, const report& built, std::span<const function_view> views,
                         diagnostics& messages) {
    if (views.empty() && given.threshold.value() > 0) {
        messages.warn("warning: no function that --function matches reaches the threshold");
    } else if (views.empty()) {
        std::vector<std::string> names;
        names.reserve(built.rows.size());
        for (const row& entry : built.rows)
            names.push_back(compact_name(frame_name(built, entry.symbol)));
        const std::string& pattern = given.function.parsed.front();
        throw error(format_message("--function={} matches no function that has samples or calls.{}", pattern,
                                   given.inlined ? "" : " If it was inlined, add --inline.") +
                    suggest_names(pattern, true, names));
    } else if (!built.stacks->has_callers() && built.stacks->calls.empty()) {
        messages.note("note: no callers were recorded; perf record -g --user-callchains records them");
    }
}

void warn_of_fractions(const profile& samples, diagnostics& messages) {
    for (const event& counted : samples.events)
        if (counted.decimals != 0)
            messages.warn(
                fmt::format("warning: this output holds no fractions, so each of its counts stands for {} {}",
                            amount_string(1, counted.decimals), on_one_line(counted.name)));
}

void tell_of_events_left_out(const report& built, diagnostics& messages) {
    const measure& leading = built.measures[leading_measure(built)];
    std::vector<std::string> others;
    for (const measure& each : built.measures)
        if (&each != &leading && each.counted.made_as != time_event::off_cpu)
            others.push_back(each.name);
    if (!others.empty())
        messages.tell(
            format_message("note: The tracks have the samples of {}. event: chooses those of {} instead.",
                           leading.name, join(others, " or ")));
}

} // namespace opsift
