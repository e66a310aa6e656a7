#include "pp/options/settings.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <cmath>
#include <cstdlib>

namespace opsift {
namespace {

constexpr unsigned most_jobs = 1024;

template <class T>
using choices = std::initializer_list<std::pair<std::string_view, T>>;

template <class T>
T choose(const std::string& word, choices<T> known, std::string_view complaint) {
    std::vector<std::string> names;
    for (const auto& [name, value] : known) {
        if (name == word)
            return value;
        names.emplace_back(name);
    }
    fail("{}{}\nThe choices are: {}.", complaint, word, join(names, ", "));
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

double threshold_of(const arguments& given) {
    const std::string text = given.value("threshold", "0");
    // What follows the number is ignored, only to match OProfile.
    char* end = nullptr;
    const double percent = std::strtod(text.c_str(), &end);
    if (end == text.c_str() || percent < 0 || !(percent <= 100))
        fail("illegal threshold value: {} allowed range: [0-100]", text);
    return percent;
}

std::optional<u64> nanoseconds_of(std::string_view seconds) {
    constexpr double most_seconds = 1e10;
    const std::optional<double> value = parse_decimal(seconds);
    if (!value || *value >= most_seconds)
        return std::nullopt;
    return static_cast<u64>(std::round(*value * 1e9));
}

} // namespace

option_group input_options() {
    static constexpr option options[] = {
        {"input", 0, "PATH", "a profile of any known format, or - for standard input; several add up", true},
        {"session-dir", 0, "DIR", "the OProfile session directory"},
        {"skip-damaged", 0, nullptr, "leave out, and name, what cannot be read of a session"},
        {"root", 'R', "DIR", "look for binaries under DIR, not on this machine"},
        {"image-path", 'p', "DIRS", "also look for binaries anywhere below these"},
        {"trust-binaries", 0, nullptr, "use binaries even if their inodes or times show a change"},
        {"jobs", 0, "N", "use N threads (default: the usable CPUs)"},
        {"verbose", 'V', "all", "say on standard error what was read and how long it took"},
    };
    return {"Inputs:", options};
}

option_group sample_options() {
    static constexpr option options[] = {
        {"separate", 0, "LIST", "keep apart the samples of each cpu, tid, tgid, comm or input", true},
        {"time", 0, "FROM-TO", "only this window, in seconds from the first sample"},
        {"events-from", 0, "FILE", "only the events on the pmc: lines of a counter list"},
        {"weight", 0, "samples|period", "what shares go by (default: period if it varies)"},
        {"find-functions", 0, nullptr, "split code without symbols into functions, by its unwind tables"},
    };
    return {"Samples:", options};
}

option_group selection_options() {
    static constexpr option options[] = {
        {"merge", 'm', "LIST", "add up over cpu, tid, tgid, unitmask, lib or all"},
        {"exclude-dependent", 'x', nullptr, "leave out the libraries and the kernel"},
        {"include-symbols", 'i', "NAMES", "only these symbols"},
        {"exclude-symbols", 'e', "NAMES", "all but these symbols"},
        {"threshold", 't', "PCT", "leave out what has a smaller share"},
        {"demangle", 'D', "MODE", "none, normal (default), smart or short"},
    };
    return {"Selection:", options};
}

std::vector<option> pick_options(const option_group& group, std::initializer_list<std::string_view> names) {
    std::vector<option> picked;
    for (const option& entry : group.options)
        if (is_among(entry.name, names))
            picked.push_back(entry);
    return picked;
}

workers workers_of(const arguments& given) {
    if (!given.has("jobs"))
        return usable_workers();
    const auto count = parse_number<unsigned>(given.value("jobs"));
    if (!count || *count == 0 || *count > most_jobs)
        fail("--jobs={}: give a number from 1 to {}", given.value("jobs"), most_jobs);
    return {*count};
}

image_search image_search_of(const arguments& given) {
    return {.root = given.value("root"),
            .image_paths = given.list("image-path"),
            .find_functions = given.has("find-functions"),
            .trusts_binaries = given.has("trust-binaries"),
            .home = environment("HOME"),
            .debuginfod_urls = environment("DEBUGINFOD_URLS")};
}

axes separated_axes(const arguments& given) {
    axes kept;
    for (const std::string& word : given.list("separate"))
        kept.*choose<bool axes::*>(word,
                                   {{"cpu", &axes::cpu},
                                    {"tid", &axes::tid},
                                    {"tgid", &axes::tgid},
                                    {"comm", &axes::comm},
                                    {"input", &axes::input}},
                                   "unknown separate option: ") = true;
    return kept;
}

std::optional<time_window> time_window_of(const arguments& given) {
    if (!given.has("time"))
        return std::nullopt;
    const std::string text = given.value("time");
    const std::vector<std::string_view> ends = split(text, '-');
    const time_window whole;
    const std::optional<u64> from = ends.size() != 2  ? std::nullopt
                                    : ends[0].empty() ? whole.from
                                                      : nanoseconds_of(ends[0]);
    const std::optional<u64> to = ends.size() != 2  ? std::nullopt
                                  : ends[1].empty() ? whole.to
                                                    : nanoseconds_of(ends[1]);
    if (!from || !to || *from >= *to)
        fail("--time={}: give FROM-TO in seconds, such as 0.5-2, with FROM below TO; either may be left out",
             text);
    return time_window{*from, *to};
}

arrange_options arrange_options_of(const arguments& given) {
    enum : unsigned { cpu = 1, tid = 2, tgid = 4, unit_mask = 8, lib = 16, everything = 31 };
    unsigned merged = 0;
    for (const std::string& word : given.list("merge")) {
        const auto chosen = choose<unsigned>(word,
                                             {{"cpu", cpu},
                                              {"tid", tid},
                                              {"tgid", tgid | tid},
                                              {"unitmask", unit_mask},
                                              {"lib", lib},
                                              {"library", lib},
                                              {"all", everything}},
                                             "unknown merge option: ");
        if (chosen == lib && given.has("exclude-dependent"))
            fail("--merge=lib is meaningless with --exclude-dependent");
        merged |= chosen;
    }
    const axes separated = separated_axes(given);
    return {.kept = {.tgid = (merged & tgid) == 0,
                     .tid = (merged & tid) == 0,
                     .cpu = (merged & cpu) == 0,
                     .comm = separated.comm,
                     .input = separated.input},
            .measures = {.merges_unit_masks = (merged & unit_mask) != 0},
            .merges_libraries = (merged & lib) != 0};
}

query query_of(const arguments& given, part_set parts) {
    query options{
        .parts = parts,
        .filters = stack_filters_of(given),
        .included_symbols = given.list("include-symbols"),
        .excluded_symbols = given.list("exclude-symbols"),
        .excludes_dependent = given.has("exclude-dependent"),
        .arranging = arrange_options_of(given),
        .threshold = threshold_of(given),
        .order = {.is_reversed = given.has("reverse-sort"), .long_filenames = given.has("long-filenames")},
        .pool = workers_of(given)};
    options.demangle = choose<demangling>(given.value("demangle", "normal"),
                                          {{"none", demangling::none},
                                           {"normal", demangling::normal},
                                           {"smart", demangling::smart},
                                           {"short", demangling::short_names}},
                                          "invalid option --demangle=");
    if (given.has("weight"))
        options.weight = choose<weighting>(given.value("weight"),
                                           {{"samples", weighting::samples}, {"period", weighting::period}},
                                           "invalid option --weight=");
    if (given.has("cover-set")) {
        options.cover = exact_share::parse(given.value("cover-set"));
        if (!options.cover)
            fail("--cover-set={}: give a percentage above 0 and up to 100, such as 90 or 99.5",
                 given.value("cover-set"));
    }
    using enum order_key;
    for (const std::string& word : given.list("sort"))
        options.order.keys.push_back(choose<order_key>(word,
                                                       {{"sample", sample},
                                                        {"image", image},
                                                        {"app-name", app},
                                                        {"symbol", symbol},
                                                        {"debug", debug},
                                                        {"vma", vma}},
                                                       "unknown sort option: "));
    return options;
}

stack_filters stack_filters_of(const arguments& given) {
    for (const char* name : {"focus", "ignore", "hide"})
        if (std::ranges::count(given.values(name), "") != 0)
            fail("--{} needs a regular expression", name);
    return {given.values("focus"), given.values("ignore"), given.values("hide")};
}

} // namespace opsift
