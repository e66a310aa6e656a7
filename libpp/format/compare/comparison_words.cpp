#include "libpp/format/compare/comparison_words.h"

#include "libutil++/formatting.h"
#include "libutil++/strings.h"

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

std::vector<std::string> method_notes(const comparison& compared, std::string (*quote)(std::string_view)) {
    std::vector<std::string> notes{
        fmt::format("Figures are the mean {} cost of a run. The 95% intervals hold for all rows together.",
                    compared.is_inclusive ? "inclusive" : "self")};
    if (const size_t clocks = std::ranges::count_if(compared.events, &compared_event::is_cpu_time))
        notes.push_back(fmt::format("{} CPU time: time spent waiting is not in it.",
                                    clocks == compared.events.size() ? "This is a comparison of"
                                                                     : "Clocks and cycles count"));
    if (const size_t exact = std::ranges::count_if(compared.events, &compared_event::is_exact))
        notes.push_back(fmt::format("{} are exact: nothing is allowed for sampling or a busy machine.",
                                    exact == compared.events.size() ? "The counts" : "Valgrind's counts"));
    if (compared.elapsed)
        notes.push_back(fmt::format("Elapsed time of a run: {} in the baseline, {} in the candidate.",
                                    amount_text(compared.elapsed->baseline, "nanoseconds"),
                                    amount_text(compared.elapsed->candidate, "nanoseconds")));
    for (const auto& [before, after] : compared.renamed)
        notes.push_back(fmt::format("The baseline's {} is compared with {}.", quote(before), quote(after)));
    if (compared.by.has(group_key::line))
        notes.emplace_back("Lines pair by their numbers, so those that an edit has moved are gone and new.");
    if (!compared.selection.empty())
        notes.push_back(quote(compared.selection));
    std::ranges::move(caveats(compared), std::back_inserter(notes));
    return notes;
}

std::vector<std::string> caveats(const comparison& compared) {
    std::vector<std::string> notes;
    const bool has_waits = std::ranges::any_of(compared.events, [](const compared_event& counted) {
        return time_event_named(counted.name).value_or(time_event::latency) != time_event::latency;
    });
    if (compared.elapsed && compared.elapsed->found != verdict::same)
        notes.push_back(fmt::format("The elapsed time is clearly {}, by {}{}.",
                                    compared.elapsed->change > 0 ? "longer" : "shorter",
                                    amount_text(std::abs(compared.elapsed->change), "nanoseconds"),
                                    compared.limit && !has_waits ? "; the gate does not go by it" : ""));
    const size_t before = compared.runs.baseline_names().size();
    const size_t after = compared.runs.candidate_names().size();
    if (std::ranges::all_of(compared.events, &compared_event::is_exact))
        return notes;
    if (before == 1 && after == 1)
        notes.emplace_back("With one run a side the noise between runs is unknown, so the intervals allow "
                           "for a busy machine "
                           "and only large changes can show: use five.");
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
    if (!counted.below_threshold.empty())
        parts.push_back(fmt::format("{} below the threshold", counted.below_threshold.size()));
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

std::string row_label(const comparison& compared, u32 symbol) {
    const paired_symbol& named = compared.symbols[symbol];
    std::vector<std::string> parts;
    for (size_t at = 0; symbol != total_symbol && at < named.further.size(); ++at) {
        const std::string& value = named.further[at];
        if (compared.further_keys[at] == group_key::line)
            parts.back() += value.empty() ? "" : ":" + value;
        else
            parts.push_back(value.empty() && compared.further_keys[at] == group_key::file
                                ? "(no location information)"
                                : value);
    }
    if (!named.name.empty())
        parts.push_back(named.name);
    return join(parts, "  ");
}

std::string label_heading(const comparison& compared) {
    std::vector<std::string> parts;
    for (const group_key key : compared.further_keys)
        if (key != group_key::file || !compared.by.has(group_key::line))
            parts.emplace_back(name_of(key));
    if (compared.by.keys.empty() || compared.by.has(group_key::symbol))
        parts.emplace_back("symbol");
    return join(parts, ", ");
}

} // namespace opsift
