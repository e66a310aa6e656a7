#include "libpp/format/comparison_words.h"

#include "libutil++/strings.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace opsift {
namespace {

struct scale {
    double step;
    double least; // smaller amounts are not scaled
    std::array<std::string_view, 4> suffixes;
};

const scale& scale_of(std::string_view unit) {
    static constexpr scale time{1000, 1000, {" ns", " us", " ms", " s"}};
    static constexpr scale memory{1024, 1024, {" B", " KiB", " MiB", " GiB"}};
    static constexpr scale count{1000, 1e5, {"", "k", "M", "G"}};
    return unit == "nanoseconds" ? time : unit == "bytes" ? memory : count;
}

} // namespace

std::string count_of(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_runs(std::span<const std::string> names) {
    constexpr size_t most_names = 5;
    const std::string listed =
        names.size() <= most_names ? join(names, ", ") : names.front() + " ... " + names.back();
    return fmt::format("{} ({})", count_of(names.size(), "run"), listed);
}

std::string amount_text(double amount, std::string_view unit) {
    if (amount == 0)
        return "0";
    const scale& steps = scale_of(unit);
    size_t power = 0;
    if (std::abs(amount) >= steps.least)
        for (; power + 1 < steps.suffixes.size() && std::abs(amount) >= steps.step; ++power)
            amount /= steps.step;
    const std::string_view suffix = steps.suffixes[power];
    return std::abs(amount) >= 100 ? fmt::format("{:.0f}{}", amount, suffix)
                                   : fmt::format("{:.3g}{}", amount, suffix);
}

std::string signed_amount_text(double amount, std::string_view unit) {
    return (amount > 0 ? "+" : "") + amount_text(amount, unit);
}

std::vector<std::string> method_notes(const comparison& compared) {
    std::vector<std::string> notes{
        fmt::format("Figures are the mean {} cost of a run. The 95% intervals hold for all rows together.",
                    compared.is_inclusive ? "inclusive" : "self")};
    const size_t before = compared.runs.baseline_names().size();
    const size_t after = compared.runs.candidate_names().size();
    if (before == 1 && after == 1)
        notes.emplace_back("With one run a side only sampling noise is known, not the noise between runs: "
                           "confirm a change with several runs.");
    else if (before == 1 || after == 1)
        notes.push_back(fmt::format("The {} has one run, and is taken to be as noisy as the other side.",
                                    before == 1 ? "baseline" : "candidate"));
    if (before == 2 || after == 2 || before + after == 3)
        notes.emplace_back(
            "Two runs tell little about the noise, so only very large changes can show: use five.");
    return notes;
}

std::string verdict_counts(const compared_event& counted) {
    std::vector<std::string> parts;
    for (const verdict found :
         {verdict::slower, verdict::appeared, verdict::faster, verdict::gone, verdict::same})
        if (const auto count = std::ranges::count_if(counted.rows, [&](const compared_row& entry) {
                return entry.found == found && entry.symbol != total_symbol;
            }))
            parts.push_back(fmt::format("{} {}", count, name_of(found)));
    if (counted.below_threshold != 0)
        parts.push_back(fmt::format("{} below the threshold", counted.below_threshold));
    return parts.empty() ? "no symbols" : join(parts, ", ");
}

std::string gate_sentence(const comparison& compared) {
    if (!compared.limit)
        return "";
    const size_t failures = compared.gate_failures();
    return fmt::format("Gate {}: {} clearly slower or new by more than {}% of the baseline's total.",
                       failures == 0 ? "passed" : "failed",
                       failures == 0 ? "no row is"
                                     : count_of(failures, "row") + (failures == 1 ? " is" : " are"),
                       *compared.limit);
}

} // namespace opsift
