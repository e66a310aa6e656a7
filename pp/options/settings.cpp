#include "pp/options/settings.h"

#include <cmath>
#include <stdexcept>

namespace opsift {
namespace {

workers parse_jobs(const std::string& text) {
    constexpr unsigned most_jobs = 1024;
    const auto count = parse_number<unsigned>(text);
    if (!count || *count == 0 || *count > most_jobs)
        fail("--jobs={}: give a number from 1 to {}", text, most_jobs);
    return {*count};
}

bool parse_verbosity(const std::string& text) {
    for (const std::string& word : split_list(text))
        if (!is_among(word, {"all", "debug", "bfd", "level1", "sfile", "stats", "xml"}))
            fail("unknown --verbose= option: {}", word);
    return true;
}

double parse_threshold(const std::string& text) {
    // What follows the number is ignored, only to match OProfile.
    char* end = nullptr;
    const double percent = std::strtod(text.c_str(), &end);
    if (end == text.c_str() || percent < 0 || !(percent <= 100))
        fail("illegal threshold value: {} allowed range: [0-100]", text);
    return percent;
}

time_window parse_time(const std::string& text) {
    if (const std::vector<std::string_view> ends = split(text, '-'); ends.size() == 2) {
        const std::optional<u64> from = nanoseconds_of(ends[0], time_window().from);
        const std::optional<u64> to = nanoseconds_of(ends[1], time_window().to);
        if (from && to && *from < *to)
            return {*from, *to};
    }
    fail("--time={}: give FROM-TO in seconds, such as 0.5-2, with FROM below TO; either may be left out",
         text);
}

weighting parse_weight(const std::string& text) {
    return choose<weighting>(text, {{"samples", weighting::samples}, {"period", weighting::period}},
                             "invalid option --weight=");
}

demangling parse_demangling(const std::string& text) {
    using enum demangling;
    return choose<demangling>(
        text,
        {{"none", none}, {"normal", normal}, {"smart", smart}, {"compact", compact}, {"short", short_names}},
        "invalid option --demangle=");
}

colouring parse_colouring(const std::string& text) {
    using enum colouring;
    return choose<colouring>(text, {{"auto", automatic}, {"always", always}, {"never", never}},
                             "invalid option --color=");
}

} // namespace

std::optional<u64> nanoseconds_of(std::string_view seconds, u64 if_empty) {
    constexpr double most_seconds = 1e10;
    if (seconds.empty())
        return if_empty;
    const std::optional<double> value = parse_decimal(seconds);
    if (!value || *value >= most_seconds)
        return std::nullopt;
    return static_cast<u64>(std::round(*value * 1e9));
}

axes parse_axes(const word_list& texts) {
    axes kept;
    for (const std::string& text : texts)
        for (const std::string& word : split_list(text))
            kept.*choose<bool axes::*>(word,
                                       {{"cpu", &axes::cpu},
                                        {"tid", &axes::tid},
                                        {"tgid", &axes::tgid},
                                        {"comm", &axes::comm},
                                        {"input", &axes::input}},
                                       "unknown separate option: ") = true;
    return kept;
}

merging parse_merging(const std::string& text) {
    merging merged;
    for (const std::string& word : split_list(text))
        merged.*choose<bool merging::*>(word,
                                        {{"cpu", &merging::cpu},
                                         {"tid", &merging::tid},
                                         {"tgid", &merging::tgid},
                                         {"unitmask", &merging::unit_mask},
                                         {"lib", &merging::lib},
                                         {"library", &merging::lib},
                                         {"all", &merging::all}},
                                        "unknown merge option: ") = true;
    return merged;
}

option_group input_options(request& r) {
    return {"Inputs:",
            {{r.input, 0, "PATH", "a profile of any known format, or - for standard input; several add up"},
             {r.session_dir, 0, "DIR", "the OProfile session directory"},
             {r.skip_damaged, 0, "leave out, and name, what cannot be read of a session"},
             {r.root, 'R', "DIR", "look for binaries under DIR, not on this machine"},
             {r.image_path, 'p', "DIRS", "also look for binaries anywhere below these", split_list},
             {r.trust_binaries, 0, "use binaries even if they seem to have changed"},
             {r.jobs, 0, "N", "use N threads (default: the usable CPUs)", parse_jobs},
             {r.verbose, 'V', "all", "say on standard error what was read and how long it took",
              parse_verbosity}}};
}

option_group sample_options(request& r) {
    return {
        "Samples:",
        {{r.separate, 0, "LIST", "keep apart the samples of each cpu, tid, tgid, comm or input", parse_axes},
         {r.time, 0, "FROM-TO", "only this window, in seconds from the first sample", parse_time},
         {r.events_from, 0, "FILE", "only the events on the pmc: lines of a counter list"},
         {r.weight, 0, "samples|period", "what shares go by (default: period if it varies)", parse_weight},
         {r.find_functions, 0, "split code without symbols into functions, by its unwind tables"}}};
}

option_group selection_options(request& r, merging (*merge_parser)(const std::string&)) {
    return {"Selection:",
            {{r.merge, 'm', "LIST", "add up over cpu, tid, tgid, unitmask, lib or all", merge_parser},
             {r.exclude_dependent, 'x', "leave out the libraries and the kernel"},
             {r.include_symbols, 'i', "NAMES", "only these symbols", split_list},
             {r.exclude_symbols, 'e', "NAMES", "all but these symbols", split_list},
             {r.threshold, 't', "PCT", "leave out what has a smaller share", parse_threshold},
             {r.demangle, 'D', "MODE", "none, normal (default), smart, compact or short", parse_demangling}}};
}

option_group terminal_options(request& r) {
    return {"Terminal:",
            {{r.color, 0, "auto|always|never", "colour the text (default: on a terminal)", parse_colouring,
              "always"},
             {r.no_pager, 0, "do not show a tall report through $PAGER"}}};
}

option shared_option(request& given, const setting& field) {
    for (const option_group& group : {input_options(given), sample_options(given), selection_options(given)})
        for (const option& entry : group.options)
            if (entry.of == &field)
                return entry;
    throw std::logic_error(field.name);
}

} // namespace opsift
