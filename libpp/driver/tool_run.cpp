#include "libpp/driver/tool_run.h"

#include "libpp/driver/heartbeat.h"
#include "libpp/read/session/session_reader.h"
#include "libpp/read/whole_input.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <chrono>
#include <cstdio>

namespace opsift {
namespace {

double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Absolute, so that the paths of JIT objects are.
input_place session_at(const std::string& folder) {
    return {.name = folder, .path = resolve_path(folder).value_or(folder), .is_session = true};
}

void append_inputs(const std::string& path, std::vector<input_place>& places) {
    std::ranges::move(locate_inputs(path), std::back_inserter(places));
}

void warn_of_missing_axes(const profile& samples, axes separated, diagnostics& messages) {
    const auto check = [&](bool is_wanted, auto field, auto unrecorded, std::string_view complaint) {
        if (is_wanted && std::ranges::all_of(samples.slices, [&](const slice& part) {
                return part.key.*field == unrecorded;
            }))
            messages.warn(fmt::format("warning: --separate has no effect on {}", complaint));
    };
    check(separated.cpu, &slice_key::cpu, all,
          "CPUs, as none were recorded; perf record --sample-cpu records them");
    check(separated.tid, &slice_key::tid, all, "threads, as none were recorded");
    check(separated.tgid, &slice_key::tgid, all, "processes, as none were recorded");
    check(separated.comm, &slice_key::comm, no<string_id>, "the names of threads, as none were recorded");
}

} // namespace

tool_run::tool_run(const arguments& given, diagnostics& messages, std::string default_notice)
    : given_(given), messages_(messages), default_notice_(std::move(default_notice)),
      pool_(workers_of(given)), images_(image_search_of(given), messages), start_(seconds_now()) {
    for (const std::string& word : given.list("verbose"))
        if (!is_among(word, {"all", "debug", "bfd", "level1", "sfile", "stats", "xml"}))
            fail("unknown --verbose= option: {}", word);
}

tool_run::~tool_run() = default;

word_list tool_run::only_side() const {
    std::vector<word_list> sides = split_sides(given_.words);
    if (sides.size() > 1)
        fail("differential profiles not allowed");
    return std::move(sides.front());
}

input_place tool_run::default_input() const {
    const bool is_local = is_directory("oprofile_data");
    if (!is_local && exists("perf.data"))
        return locate_inputs("perf.data").front();
    const std::string folder =
        is_local ? real_path(".").value_or(".") + "/oprofile_data" : std::string(standard_session_dir);
    if (!default_notice_.empty())
        messages_.tell(fmt::format("Using {}/samples/ for {}", folder, default_notice_));
    return {.name = folder, .path = folder, .is_session = true};
}

chosen_inputs tool_run::choose_inputs(const word_list& words) {
    const bool is_chosen = given_.has("input") || given_.has("session-dir") ||
                           std::ranges::any_of(words, [](const std::string& word) {
                               return word.starts_with("archive:") || word.starts_with("input:");
                           });
    word_list tagged = words;
    for (std::string& word : tagged)
        if (names_a_profile(word, !is_chosen))
            word.insert(0, "input:");
    chosen_inputs chosen{parse_profile_spec(tagged)};
    std::ranges::copy_if(tagged, std::back_inserter(chosen.filters), [](std::string_view word) {
        return !is_among(word.substr(0, word.find(':') + 1),
                         {"input:", "archive:", "session:", "session-exclude:"});
    });
    profile_spec& spec = chosen.spec;
    spec.excludes_dependent = given_.has("exclude-dependent");
    if (given_.has("events-from")) {
        if (!counters_)
            counters_ = read_counter_list(given_.value("events-from"));
        select_events(*counters_, spec);
    }

    for (const std::string& path : given_.values("input"))
        append_inputs(path, chosen.places);
    for (const std::string& path : spec.inputs)
        append_inputs(path, chosen.places);
    if (!spec.archive.empty()) {
        const std::string archive = resolve_path(spec.archive).value_or(spec.archive);
        if (chosen.places.empty() && is_directory(archive + std::string(archived_profiles)))
            append_inputs(spec.archive, chosen.places);
        else if (chosen.places.empty())
            chosen.places.push_back({spec.archive, archive + std::string(archived_session), archive, true});
        for (input_place& place : chosen.places)
            place.archive = archive;
    } else if (given_.has("session-dir")) {
        chosen.places.insert(chosen.places.begin(), session_at(given_.value("session-dir")));
    } else if (chosen.places.empty()) {
        chosen.places.push_back(default_input());
    }

    drop_companion_files(chosen.places);
    if (std::ranges::count(chosen.places, "-", &input_place::path) > 1)
        fail("standard input can be read only once");
    if (spec.sessions != profile_spec().sessions && !chosen.has_session())
        fail("session: chooses among OProfile sessions, and {} is none", chosen.places.front().name);
    images_.check_image_paths(chosen.places.front().archive);
    return chosen;
}

word_list tool_run::filters_in_force(const chosen_inputs& inputs) const {
    word_list filters;
    const auto add = [&](const std::string& word) {
        if (std::ranges::count(filters, word) == 0)
            filters.push_back(word);
    };
    for (const input_place& place : inputs.places)
        if (const std::optional<whole_input> whole = find_whole(place))
            std::ranges::for_each(whole->filters, add);
    std::ranges::for_each(inputs.filters, add);
    for (const std::string name : {"time", "events-from", "exclude-dependent", "focus", "ignore", "hide",
                                   "include-symbols", "exclude-symbols"})
        for (const std::string& value : given_.values(name))
            add(fmt::format("--{}{}{}", name, value.empty() ? "" : "=", value));
    return filters;
}

read_request tool_run::request(bool wants_stacks) {
    return {.kept = separated_axes(given_),
            .wants_stacks = wants_stacks,
            .wants_inlined = given_.has("inline"),
            .data_addresses = given_.has("data-addresses"),
            .skips_damaged = given_.has("skip-damaged"),
            .time = time_window_of(given_),
            .pool = pool_,
            .messages = &messages_,
            .programs = &programs_,
            .weighs_by_samples = given_.value("weight") == "samples"};
}

profile tool_run::read(const chosen_inputs& inputs, const read_request& how, const sum_options& merged) {
    const heartbeat busy(messages_);
    places_read_.insert(places_read_.end(), inputs.places.begin(), inputs.places.end());
    const auto check_counters = [&](const profile& selected) {
        if (counters_)
            warn_of_missing_events(*counters_, inputs.spec, selected, messages_);
    };
    profile samples;
    try {
        samples = read_inputs(inputs.places, selector(inputs.spec, images_), how, merged);
    } catch (const nothing_selected&) {
        check_counters({});
        throw;
    }
    check_counters(samples);
    messages_.progress("", 1, 1);
    log(fmt::format("read {} slices of {} images, with {} frames", samples.slices.size(),
                    samples.images.size(), samples.stacks.size()));

    // Several inputs have lost the axes of --merge by now.
    if (!given_.defaults.contains("separate") && !given_.has("merge"))
        warn_of_missing_axes(samples, separated_axes(given_), messages_);
    return samples;
}

analysis tool_run::analyse(const chosen_inputs& inputs, const query& asked, bool keeps_inlined) {
    const bool expands = given_.has("inline");
    const arrange_options& arranging = asked.arranging;
    read_request how = request(asked.needs_callers());
    how.wants_inlined |= keeps_inlined;
    how.kept.input = arranging.kept.input;
    // In a tree, a thread lies inside its process.
    how.kept.tgid |= arranging.orders_by_thread && how.kept.tid && arranging.kept.tid;
    const bool has_addresses =
        asked.parts.has(report_part::details) || asked.parts.has(report_part::lines) || expands;
    profile samples = read(inputs, how,
                           {has_addresses         ? granularity::address
                            : asked.needs_names() ? granularity::symbol
                                                  : granularity::image,
                            arranging.kept, &images_});
    if (const stack_filters& filters = asked.filters; filters.any())
        require_stacks(samples, !filters.focus.empty()    ? "--focus"
                                : !filters.ignore.empty() ? "--ignore"
                                                          : "--hide");

    const heartbeat busy(messages_);
    const naming_depth depth = !asked.needs_names() ? naming_depth::images
                               : !expands           ? naming_depth::symbols
                               : how.wants_stacks   ? naming_depth::inlined_stacks
                                                    : naming_depth::inlined_leaves;
    analysis result{name_profile(std::move(samples), depth, images_, pool_)};
    log(fmt::format("named {} symbols", result.named.symbols.slots.size()));
    result.built = build_report(result.named, asked);
    result.built.filters = filters_in_force(inputs);
    log(fmt::format("built {} rows in {} classes", result.built.rows.size(), result.built.classes.size()));
    return result;
}

void tool_run::log(std::string_view done) const {
    if (given_.has("verbose"))
        fmt::print(stderr, "{:8.3f} s  {}\n", seconds_now() - start_, done);
}

void require_stacks(const profile& samples, std::string_view what) {
    for (const input& source : samples.inputs)
        if (!source.has_stacks)
            fail("{} needs call stacks, and {} has none: an OProfile session keeps at most single calls, "
                 "which -c "
                 "shows.\nRecord with perf record --call-graph dwarf --user-callchains to get stacks.",
                 what, source.name);
}

} // namespace opsift
