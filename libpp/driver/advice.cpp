#include "libpp/driver/advice.h"

#include "libpp/driver/request.h"
#include "libpp/format/common/amount.h"
#include "libpp/report/analysis/function_views.h"
#include "libpp/report/costs.h"
#include "libutil++/error.h"
#include "libutil++/nearest.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace opsift {
namespace {

std::string_view remedy_for(const image& entry) {
    if (entry.change != file_change::none)
        return "the file at its path is not the one that ran; give that one's folder with --image-path";
    if (entry.is_kernel)
        return "give a copy of /proc/kallsyms, read as root, under --root";
    if (entry.name == unknown_image)
        return "the input does not say what was mapped there";
    if (entry.offsets == addressing::no_symbol_table || entry.kind == image_kind::anonymous)
        return "for JIT code, have the runtime write a perf map (node --perf-basic-prof, python -X perf)";
    if (entry.offsets == addressing::named)
        return "the input has no names for it; report on the recording that it was made from";
    return "install its -dbgsym or -debuginfo package, set DEBUGINFOD_URLS, or try --find-functions";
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

void note_unnamed_samples(const report& built, diagnostics& messages) {
    constexpr size_t most_images = 5;
    std::map<image_id, u64> by_image;
    u64 total = 0;
    u64 unnamed = 0;
    for (const row& entry : built.rows)
        for (const class_cost& part : built[entry.costs]) {
            total += part.value.samples;
            if (entry.symbol != no<symbol_id> && entry.image != no<image_id> &&
                built.symbols[entry.symbol].kind != symbol_kind::named) {
                by_image[entry.image] += part.value.samples;
                unnamed += part.value.samples;
            }
        }
    if (unnamed <= total / 20)
        return;

    std::vector<std::pair<image_id, u64>> images(by_image.begin(), by_image.end());
    std::ranges::stable_sort(images, std::greater(), [](const auto& entry) { return entry.second; });
    images.resize(std::min(images.size(), most_images));
    std::string text = fmt::format("note: {:.0f}% of the samples have no name:", percent_of(unnamed, total));
    for (const auto& [id, samples] : images) {
        const image& entry = built.image_of(id);
        text += format_message("\n  {:4.1f}% in {}{}: {}", percent_of(samples, total), entry.name,
                               entry.build_id.empty() ? "" : " (build id " + entry.build_id + ")",
                               remedy_for(entry));
    }
    messages.note(text);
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
        const std::string_view file = built.keys_of(built.rows[index]).line.file_name();
        return file.starts_with("/usr/include/") || file.starts_with("/usr/lib") ||
               file.starts_with("/usr/bin/../");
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
            names.push_back(frame_name(built, entry.symbol));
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

} // namespace opsift
