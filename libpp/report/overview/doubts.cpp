#include "libpp/report/overview/doubts.h"

#include "libpp/report/costs.h"
#include "libpp/report/leading_measure.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace opsift {
namespace {

// The percentages from which each is a doubt.
constexpr double much_lost = 1;
constexpr double much_unnamed = 5;
constexpr double much_cut = 5;
// A C library without frame pointers broke 15% of the stacks of programs that keep them and allocate much.
constexpr double much_broken = 25;
// With so many, a share is right to within seven points 19 times in 20.
constexpr u64 enough_samples = 200;

void judge_losses(const report& built, trust& judged) {
    double lost = 0;
    for (const measure& summed : built.measures)
        lost =
            std::max(lost, percent_of(summed.recorded.lost, summed.recorded.lost + summed.recorded.samples));
    if (lost >= much_lost)
        judged.doubts.push_back({doubt_kind::lost_samples,
                                 lost,
                                 fmt::format("{:.0f}% of the samples were lost while recording", lost),
                                 {{"record with a larger buffer (perf record -m) or at a lower rate (-F)"}}});
}

// What of an event of time is CPU samples, since waits are measured. Nothing if the rows do not tell.
cost sampled_part(const report& built, const measure& summed) {
    cost sum;
    for (const row& entry : built.rows)
        if (entry.image != no<image_id> && built.image_of(entry.image).kind != image_kind::wait)
            for (const class_id of : summed.classes)
                sum += built.cost_in(entry.costs, of);
    return sum;
}

std::string_view option_for_rate(const input& source) {
    if (source.format == "V8 CPU profile")
        return "node --cpu-prof-interval";
    if (source.format == "JFR")
        return "-XX:StartFlightRecording=settings=profile";
    return source.format == "speedscope" ? "py-spy record --rate" : "perf record -F";
}

void judge_count(const report& built, const measure& summed, trust& judged) {
    const event& counted = summed.counted;
    const cost total = built.total_of(summed);
    const cost sampled = counted.made_as ? sampled_part(built, summed) : total;
    const u64 samples = sampled.samples;
    // A trace, or an event of which every one is recorded, leaves nothing to chance.
    const bool is_sampled = (counted.counts_samples || counted.name == unnamed_event) &&
                            counted.decimals == 0 && counted.count != 1 &&
                            (counted.is_cpu_time || counted.made_as || counted.count ||
                             counted.name == unnamed_event || !summed.recorded.rate.empty());
    // Only their part of the time is in doubt.
    const double part = counted.made_as ? share(sampled.period, total.period) : 1;
    if (!is_sampled || samples == 0 || static_cast<double>(samples) >= enough_samples * part * part)
        return;
    const double points = part * 1.96 * 50 / std::sqrt(static_cast<double>(samples));
    judged.doubts.push_back(
        {doubt_kind::few_samples,
         points,
         fmt::format("too few samples ({}): a share may be off by {:.0f} points", samples, points),
         {{counted.unit_mask ? "record for longer, or with a lower count"
                             : fmt::format("record for longer, or at a higher rate ({})",
                                           option_for_rate(*built.source->inputs.begin()))}}});
}

bool is_generated(const image& entry) {
    return entry.is_jit || entry.kind == image_kind::jit || entry.kind == image_kind::anonymous;
}

std::string_view remedy_for_names(const image& entry, symbol_finder& files) {
    if (entry.change != file_change::none)
        return "the file at its path is not the one that ran; give that one's folder with --image-path";
    if (entry.is_kernel)
        return "give a copy of /proc/kallsyms, read as root, under --root";
    if (entry.name == unknown_image)
        return "the input does not say what was mapped there";
    if (entry.offsets == addressing::no_symbol_table || entry.kind == image_kind::anonymous)
        return "for JIT code, have the runtime write a perf map (node --perf-basic-prof, python -X perf, "
               "java "
               "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit)";
    if (entry.offsets == addressing::named)
        return "the input has no names for it; report on the recording that it was made from";
    if (entry.has_path && entry.offsets == addressing::file_offset &&
        !is_regular_file(files.found_path(entry)))
        return "the file that ran was not found; give its folder with --image-path, or use --root";
    return "install its -dbgsym or -debuginfo package, set DEBUGINFOD_URLS, or try --find-functions";
}

void judge_names(const named_profile& named, const report& built, bool skips_time, trust& judged) {
    constexpr size_t most_images = 5;
    std::map<u32, u64> by_rank;
    u64 total = 0;
    u64 unnamed = 0;
    for (size_t index = 0; index < named.samples.slices.size(); ++index) {
        const slice& part = named.samples.slices[index];
        if (built.image_of(part.key.image).kind == image_kind::wait ||
            (skips_time && named.source->events[part.key.event].made_as))
            continue;
        const std::span<const symbol_id> leaves = named.samples.of_slice(index);
        u64 own = 0;
        for (size_t at = 0; at < leaves.size(); ++at) {
            total += part.cells[at].value.samples;
            own += built.symbols[leaves[at]].kind != symbol_kind::named ? part.cells[at].value.samples : 0;
        }
        if (own != 0)
            by_rank[named.identity.rank[part.key.image]] += own;
        unnamed += own;
    }
    if (total == 0)
        return;
    const double percent = percent_of(unnamed, total);
    judged.named = 100 - percent;
    if (percent <= much_unnamed)
        return;

    doubt found{doubt_kind::unnamed_code, percent,
                fmt::format("{:.0f}% of the samples have no name", percent)};
    for (const auto& [rank, samples] : by_rank) {
        const image& entry = built.image_of(named.identity.sorted[rank]);
        found.remedies.push_back({std::string(remedy_for_names(entry, *named.files)), entry.name,
                                  entry.build_id, percent_of(samples, total)});
    }
    std::ranges::stable_sort(found.remedies, std::greater(), &remedy::percent);
    found.remedies.resize(std::min(found.remedies.size(), most_images));
    judged.doubts.push_back(std::move(found));
}

doubt doubt_of_broken(const stack_check& checked, const report& built) {
    const double percent = 100 * checked.broken;
    const bool is_jit = checked.culprit != no<image_id> && is_generated(built.image_of(checked.culprit));
    const char* why = "are broken by code without frame pointers";
    const char* help =
        "record with --call-graph dwarf --user-callchains, or build with -fno-omit-frame-pointer";
    if (is_jit) {
        why = "are broken by JIT code without frame pointers";
        help = "have the runtime keep them (java -XX:+PreserveFramePointer)";
    } else if (checked.method == stack_method::stack_copy) {
        why = "end in code that could not be unwound";
        help = "unwinding needs the binaries that ran (--root, --image-path), with their .eh_frame";
    } else if (checked.method == stack_method::printed) {
        why = "do not reach the start of their thread";
        help = "if code lacks frame pointers, record with --call-graph dwarf; if you did, with dwarf,65528";
    }
    return {doubt_kind::broken_stacks,
            percent,
            fmt::format("{:.0f}% of the stacks {}: inclusive costs are too low", percent, why),
            {{help}}};
}

doubt doubt_of_cut(const stack_check& checked) {
    constexpr u32 largest_copy = 65528;
    const double percent = 100 * checked.cut;
    const bool is_copy = checked.method == stack_method::stack_copy;
    std::string help = "raise the limit: sysctl kernel.perf_event_max_stack=1024";
    if (is_copy)
        help = checked.limit < largest_copy
                   ? fmt::format("record with --call-graph dwarf,{}",
                                 std::clamp<u64>(u64{checked.limit} * 4, 8192, largest_copy))
                   : "perf copies no more; build with -fno-omit-frame-pointer, and record with -g";
    return {doubt_kind::cut_stacks,
            percent,
            fmt::format("{:.0f}% of the stacks are cut short {}", percent,
                        is_copy ? fmt::format("where the copy of {} bytes ends", checked.limit)
                                : fmt::format("at the kernel's limit of {} frames", checked.limit)),
            {{help}}};
}

void judge_stacks(const stack_check& checked, const report& built, trust& judged) {
    if (checked.method == stack_method::unknown)
        return;
    judged.whole_stacks = std::max(0.0, 100 * (1 - checked.broken - checked.cut));
    if (100 * checked.broken >= (checked.method == stack_method::stack_copy ? much_cut : much_broken))
        judged.doubts.push_back(doubt_of_broken(checked, built));
    if (100 * checked.cut >= much_cut)
        judged.doubts.push_back(doubt_of_cut(checked));
}

} // namespace

trust judge_trust(const named_profile& named, const report& built, const symbol_roles& roles,
                  bool is_time_offered) {
    trust judged;
    if (built.measures.empty())
        return judged;
    judge_losses(built, judged);
    const measure& leading = built.measures[leading_measure(built, is_time_offered)];
    judge_count(built, leading, judged);
    if (built.symbols.empty())
        return judged;
    judge_names(named, built, !leading.counted.made_as, judged);
    judge_stacks(check_stacks(named, built, roles), built, judged);
    return judged;
}

} // namespace opsift
