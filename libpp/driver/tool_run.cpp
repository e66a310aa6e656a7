#include "libpp/driver/tool_run.h"

#include "libpp/compare/measured_time.h"
#include "libpp/driver/charged_waits.h"
#include "libpp/driver/idle_filters.h"
#include "libpp/driver/option_rules.h"
#include "libpp/name/compact_names.h"
#include "libpp/read/session/session_reader.h"
#include "libpp/read/whole_input.h"
#include "libpp/report/time/windows.h"
#include "libutil++/error.h"
#include "libutil++/files/cpu_quota.h"
#include "libutil++/files/file.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <condition_variable>
#include <cstdio>
#include <thread>

namespace opsift {
namespace {

void append_inputs(const std::string& path, std::vector<found_input>& places) {
    std::ranges::move(locate_inputs(path), std::back_inserter(places));
}

// A timeline has the rows of -l. Its text has no room for the programs.
std::vector<group_key> keys_of(const request& given) {
    using enum group_key;
    if (given.by || !given.timeline)
        return given.by.value();
    const axes apart = given.separate.value();
    const bool is_text = given.format.value_or(&default_format()) == &default_format();
    std::vector<group_key> keys;
    for (const auto& [key, is_key] : {std::pair(input, apart.input),
                                      {tgid, apart.tgid},
                                      {tid, apart.tid},
                                      {comm, apart.comm},
                                      {cpu, apart.cpu},
                                      {app, !is_text},
                                      {symbol, true},
                                      {image, true}})
        if (is_key)
            keys.push_back(key);
    return keys;
}

axes axes_to_keep(const request& given) {
    return given.by ? group_query{given.by.value()}.kept_axes() : given.separate.value();
}

void warn_of_missing_axes(const profile& samples, std::string_view lament, axes separated,
                          diagnostics& messages) {
    const auto check = [&](bool is_wanted, auto field, auto unrecorded, std::string_view complaint) {
        if (is_wanted && std::ranges::all_of(samples.slices, [&](const slice& part) {
                return part.key.*field == unrecorded;
            }))
            messages.warn(fmt::format("warning: {} {}", lament, complaint));
    };
    check(separated.cpu, &slice_key::cpu, all,
          "CPUs, as none were recorded; perf record --sample-cpu records them");
    check(separated.tid, &slice_key::tid, all, "threads, as none were recorded");
    check(separated.tgid, &slice_key::tgid, all, "processes, as none were recorded");
    check(separated.comm, &slice_key::comm, no<string_id>, "the names of threads, as none were recorded");
}

// Keeps the progress bar alive through work that cannot say how far it is, such as waiting on a pipe. It must
// be gone before a report is printed.
std::jthread heartbeat(const surroundings& around) {
    if (!around.shows_notes)
        return {};
    return std::jthread([&messages = around.messages](const std::stop_token& stop) {
        using namespace std::chrono_literals;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wakeup;
        while (!wakeup.wait_for(lock, stop, 150ms, [&] { return stop.stop_requested(); }))
            messages.progress("", 0, 0);
        messages.progress("", 1, 1);
    });
}

// The strips of a page take their states from off-cpu, whichever events are named.
void ask_for_timeline(const profile_spec& spec, read_request& how) {
    using enum time_event;
    how.kept.tgid = how.kept.tid = how.timing.keeps_times = how.timing.allows_untimed = true;
    if (how.data_addresses)
        return;
    how.timing.offered = {off_cpu};
    if (!names_time_event(spec))
        how.timing.offered.insert(how.timing.offered.end(), {wall, critical_path});
}

using setting_list = std::initializer_list<const setting*>;

} // namespace

tool_run::tool_run(request& given, const surroundings& around, std::string default_notice)
    : given_(given), around_(around), messages_(around.messages), default_notice_(std::move(default_notice)),
      pool_(given.jobs ? given.jobs.value() : usable_workers()),
      images_({.root = given.root.value(),
               .image_paths = given.image_path.value(),
               .find_functions = given.find_functions,
               .trusts_binaries = given.trust_binaries,
               .home = given.home,
               .debuginfod_urls = given.debuginfod_urls},
              messages_) {}

chosen_inputs tool_run::choose_inputs() {
    if (given_.sides.size() > 1)
        fail("differential profiles not allowed");
    return choose_inputs(given_.sides.front());
}

found_input tool_run::default_input() const {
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
    const bool is_chosen =
        given_.input || given_.session_dir || std::ranges::any_of(words, [](const std::string& word) {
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
    spec.excludes_dependent = given_.exclude_dependent;
    spec.abbreviates_events = !spec.events.empty() && !given_.events_from;
    if (given_.events_from) {
        if (!counters_)
            counters_ = read_counter_list(given_.events_from.value());
        select_events(*counters_, spec);
    }

    for (const std::string& path : given_.input.value())
        append_inputs(path, chosen.places);
    for (const std::string& path : spec.inputs)
        append_inputs(path, chosen.places);
    if (!spec.archive.empty()) {
        const std::string archive = resolve_path(spec.archive).value_or(spec.archive);
        if (chosen.places.empty() && is_directory(archive + std::string(archived_profiles)))
            append_inputs(spec.archive, chosen.places);
        else if (chosen.places.empty())
            chosen.places.push_back({spec.archive, archive + std::string(archived_session), archive, true});
        for (found_input& place : chosen.places)
            place.archive = archive;
    } else if (given_.session_dir) {
        // Absolute, so that the paths of JIT objects are.
        const std::string folder = given_.session_dir.value();
        chosen.places.insert(chosen.places.begin(),
                             {folder, resolve_path(folder).value_or(folder), "", true});
    } else if (chosen.places.empty()) {
        chosen.places.push_back(default_input());
        // If there is one, its own complaint says so.
        if (!exists(chosen.places.front().path + (chosen.has_session() ? "/samples" : "")))
            given_.likely_mistakes += describe_absent_files(spec);
    }

    drop_companion_files(chosen.places);
    if (std::ranges::count(chosen.places, "-", &found_input::path) > 1)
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
    for (const found_input& place : inputs.places)
        if (const std::optional<whole_input> whole = find_whole(place))
            std::ranges::for_each(whole->filters, add);
    std::ranges::for_each(inputs.filters, add);
    for (const setting* option :
         setting_list{&given_.time, &given_.events_from, &given_.exclude_dependent, &given_.focus,
                      &given_.ignore, &given_.hide, &given_.show, &given_.collapse_recursion,
                      &given_.include_symbols, &given_.exclude_symbols})
        for (const std::string& value : option->texts)
            add(fmt::format("--{}{}{}", option->name, value.empty() ? "" : "=", value));
    return filters;
}

read_request tool_run::reading(bool wants_stacks) {
    return {.kept = axes_to_keep(given_),
            .wants_stacks = wants_stacks,
            .wants_inlined = given_.inlined,
            .data_addresses = given_.data_addresses,
            .wants_tiers = bool(given_.breakdown),
            .skips_damaged = given_.skip_damaged,
            .time = given_.time.value(),
            .pool = pool_,
            .messages = &messages_,
            .programs = &images_,
            .weighs_by_samples = given_.weight.value_or(weighting::automatic) == weighting::samples};
}

query tool_run::query_for(part_set parts) const {
    const merging merged = given_.merge.value();
    const axes separated = given_.separate.value();
    query asked{.parts = parts,
                .filters = {given_.focus.value(), given_.ignore.value(), given_.hide.value(),
                            given_.show.value(), given_.collapse_recursion},
                .included_symbols = given_.include_symbols.value(),
                .excluded_symbols = given_.exclude_symbols.value(),
                .excludes_dependent = given_.exclude_dependent,
                .arranging = {.kept = {.tgid = !merged.all && !merged.tgid,
                                       .tid = !merged.all && !merged.tgid && !merged.tid,
                                       .cpu = !merged.all && !merged.cpu,
                                       .comm = separated.comm,
                                       .input = separated.input},
                              .measures = {.merges_unit_masks = merged.all || merged.unit_mask},
                              .merges_libraries = merged.all || merged.lib},
                .weight = given_.weight.value_or(weighting::automatic),
                .demangle = given_.demangle.value_or(demangling::normal),
                .threshold = given_.threshold.value(),
                .cover = given_.cover_set.value(),
                .ratios = given_.ratio.value(),
                .order = {given_.sort.value(), given_.reverse_sort, given_.long_filenames},
                .pool = pool_};
    if (!given_.by && !given_.timeline)
        return asked;
    return grouped_by(
        asked,
        {keys_of(given_), given_.inclusive, {given_.include_file.value(), given_.exclude_file.value()}});
}

screen tool_run::display() const {
    const bool is_seen = around_.is_on_terminal && !given_.output_file && !given_.output_dir;
    const bool wants_colour = given_.no_color.empty() && given_.terminal_type != "dumb";
    const colouring when = given_.color.value();
    screen shown{is_seen ? around_.columns : 0,
                 when == colouring::automatic ? is_seen && wants_colour : when == colouring::always};
    if (!given_.demangle || given_.demangle.is_default)
        shown.compact = [this](std::string_view name) {
            const auto found = compact_names_.find(std::string(name));
            return found == compact_names_.end() ? compact_name(name) : found->second;
        };
    return shown;
}

// They are made together, so that no two rows read alike.
void tool_run::make_compact_names(const report& built) {
    for (const symbol& entry : built.symbols)
        if (!entry.name.empty())
            compact_names_.try_emplace(std::string(entry.name));
    std::vector<std::string_view> names;
    names.reserve(compact_names_.size());
    for (const auto& [name, compact] : compact_names_)
        names.emplace_back(name);
    std::vector<std::string> made = compact_names(names, pool_);
    auto next = made.begin();
    for (auto& [name, compact] : compact_names_)
        compact = std::move(*next++);
}

format_options tool_run::layout() const {
    named_values echoed;
    if (!given_.sides.front().empty())
        echoed.emplace_back("session", join(given_.sides.front(), ","));
    for (const setting* option :
         setting_list{&given_.debug_info, &given_.details, &given_.image_path, &given_.merge,
                      &given_.exclude_dependent, &given_.exclude_symbols, &given_.include_symbols})
        for (const std::string& text : option->texts) {
            echoed.emplace_back(option->name, text.empty() ? "true" : join(split_list(text), ","));
            std::erase(echoed.back().first, '-');
        }
    return {.show_header = !given_.no_header,
            .show_addresses = given_.show_address,
            .accumulated = given_.accumulated,
            .global_percent = given_.global_percent,
            .long_filenames = given_.long_filenames,
            .separates_comms = axes_to_keep(given_).comm,
            .is_gzipped = given_.output_file.value().ends_with(".gz"),
            .threshold = given_.threshold.value(),
            .labels = given_.label.value(),
            .settings = std::move(echoed),
            .command_line = given_.typed.empty() ? "opreport" : "opreport " + join(given_.typed, " "),
            .pool = pool_,
            .display = display()};
}

profile tool_run::read(const chosen_inputs& inputs, const read_request& how, const sum_options& merged) {
    const std::jthread busy = heartbeat(around_);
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
    settle_events(inputs.spec, samples);
    check_counters(samples);
    messages_.progress("", 1, 1);
    log(fmt::format("read {} slices of {} images, with {} frames", samples.slices.size(),
                    samples.images.size(), samples.stacks.size()));

    // Several inputs have lost the axes of --merge by now.
    if (given_.by || (!given_.separate.is_default && !given_.merge))
        warn_of_missing_axes(samples, given_.by ? "--by cannot tell apart" : "--separate has no effect on",
                             axes_to_keep(given_), messages_);
    return samples;
}

profile tool_run::read_to_convert(const chosen_inputs& inputs, const read_request& how) {
    constexpr std::string_view no_effect = "warning: --{0} has no effect, since {1}";
    profile samples = read(inputs, how);
    const bool has_own_names =
        std::ranges::all_of(samples.images,
                            [](const image& entry) { return entry.offsets == addressing::named; }) &&
        std::ranges::all_of(samples.inputs, [](const input& source) { return source.side_files.empty(); });
    drop_idle({{{&given_.skip_damaged}, {!inputs.has_session(), "no OProfile session is read"}, no_effect},
               {{&given_.session_dir}, {!inputs.spec.archive.empty(), "the archive has its own"}, no_effect},
               {{&given_.root, &given_.image_path, &given_.trust_binaries},
                {has_own_names, "the profile has its own names and needs no binary"},
                no_effect}},
              messages_);
    return samples;
}

named_profile tool_run::read_named(const chosen_inputs& inputs, const query& asked,
                                   const output_format& format) {
    const bool expands = given_.inlined || format.has_tracks;
    const arrange_options& arranging = asked.arranging;
    read_request how = reading(asked.needs_callers());
    // An input's own inlined frames have the innermost lines, but they would also change the symbols.
    const group_query by{given_.by.value()};
    how.wants_inlined |=
        format.keeps_inlined || (by.has_files() && (given_.inclusive || !by.has(group_key::symbol)));
    how.kept.input = arranging.kept.input;
    if (given_.overview) {
        how.kept = arranging.kept;
        if (!names_time_event(inputs.spec))
            how.timing.offered = {time_event::wall, time_event::critical_path};
    }
    const bool charges_waits = given_.charge_caller && names_time_event(inputs.spec);
    how.wants_stacks |= charges_waits;
    // In a tree, a thread lies inside its process.
    how.kept.tgid |= arranging.orders_by_thread && how.kept.tid && arranging.kept.tid;
    axes summed = arranging.kept;
    if (format.has_tracks || given_.timeline) {
        // Each input has its own clock, and the idle task keeps no CPU busy.
        how.kept.input = how.kept.tid = summed.input = summed.tid = true;
        how.kept.tgid |= format.has_tracks;
        how.timing.keeps_times = true;
        if (format.has_tracks)
            how.timing.offered = {time_event::off_cpu};
    }
    const bool rounds_times = format.is_page && may_have_timeline(inputs);
    if (rounds_times)
        ask_for_timeline(inputs.spec, how);
    if (asked.needs_names() && pool_.count > 1)
        images_.allow_early_reading();
    const bool has_addresses =
        asked.parts.has(report_part::details) || asked.parts.has(report_part::lines) || expands;
    profile samples = read(inputs, how,
                           {has_addresses         ? granularity::address
                            : asked.needs_names() ? granularity::symbol
                                                  : granularity::image,
                            summed, &images_});
    const time_window within = how.time.value_or(time_window());
    if (given_.timeline)
        cut_into_windows(samples, {given_.timeline.value(), within}, axes_to_keep(given_));
    if (rounds_times)
        round_times_to_windows(samples, within, pool_);
    if (charges_waits)
        charge_waits_to_callers(samples, images_);
    if (given_.baseline && !how.weighs_by_samples)
        uncount_waits(samples);
    for (const setting* option :
         setting_list{&given_.focus, &given_.ignore, &given_.hide, &given_.show, &given_.collapse_recursion})
        if (*option)
            require_stacks(samples, fmt::format("--{}", option->name));

    const std::jthread busy = heartbeat(around_);
    const naming_depth depth = !asked.needs_names() ? naming_depth::images
                               : !expands           ? naming_depth::symbols
                               : how.wants_stacks   ? naming_depth::inlined_stacks
                                                    : naming_depth::inlined_leaves;
    named_profile named = name_profile(std::move(samples), depth, images_, pool_);
    log(fmt::format("named {} symbols", named.symbols.slots.size()));
    return named;
}

analysis tool_run::analyse(const chosen_inputs& inputs, const query& asked, const output_format& format) {
    analysis result{read_named(inputs, asked, format)};
    const std::jthread busy = heartbeat(around_);
    // A page has inclusive costs, so -i and -e only choose its rows. Only now is it known if there are any.
    const bool hides_rows = format.is_page && (given_.include_symbols || given_.exclude_symbols);
    query suited = asked;
    suited.parts.add(report_part::inclusive,
                     (given_.function || hides_rows) &&
                         std::ranges::all_of(result.named.source->inputs, &input::has_stacks));
    result.built = build_report(result.named, suited);
    result.built.filters = filters_in_force(inputs);
    log(fmt::format("built {} rows in {} classes", result.built.rows.size(), result.built.classes.size()));
    for (const auto& [filter, text] : find_idle_filters(given_, asked, result.built, images_))
        if (++idle_sides_[filter] == given_.sides.size())
            messages_.tell(text);
    if (display().fits_rows())
        make_compact_names(result.built);
    if (around_.on_report)
        around_.on_report(result.built);
    return result;
}

void tool_run::log(std::string_view done) const {
    if (given_.verbose)
        fmt::print(around_.log, "{:8.3f} s  {}\n",
                   std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(), done);
}

bool names_time_event(const profile_spec& spec) {
    return std::ranges::any_of(spec.events,
                               [](const std::string& name) { return time_event_named(name).has_value(); });
}

bool may_have_timeline(const chosen_inputs& inputs) {
    return inputs.places.size() == 1 && !inputs.has_session();
}

void require_stacks(const profile& samples, std::string_view what) {
    for (const input& source : samples.inputs)
        if (!source.has_stacks)
            fail("{} needs call stacks, and {} has none: its format ({}) keeps at most single calls, "
                 "which -c shows.\nRecord with perf record -g --user-callchains to get stacks.",
                 what, source.name, source.format);
}

} // namespace opsift
