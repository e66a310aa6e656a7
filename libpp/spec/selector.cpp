#include "libpp/spec/selector.h"

#include "libpp/model/event_names.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace opsift {
namespace {

template <class T>
bool passes(const std::vector<T>& wanted, const T& value) {
    return wanted.empty() || std::ranges::find(wanted, value) != wanted.end();
}

bool passes(const std::vector<u64>& wanted, const std::optional<u64>& value) {
    return wanted.empty() || (value && passes(wanted, *value));
}

bool glob_matches(const std::string& glob, const char* text) {
    return ::fnmatch(glob.c_str(), text, 0) == 0;
}

// The two names of an image.
struct spellings {
    const std::string& recorded;
    std::string found;

    bool is(const std::string& path) const { return path == recorded || path == found; }

    // Equality comes first, as brackets in a name such as [vdso] mean something else in a glob.
    bool match(const word_list& globs) const {
        return std::ranges::any_of(globs, [&](const std::string& glob) {
            return is(glob) || glob_matches(glob, recorded.c_str()) || glob_matches(glob, found.c_str()) ||
                   is(real_path(glob).value_or(glob));
        });
    }
};

template <class T>
void list_values(std::string& text, std::string_view title, const std::set<T>& values) {
    constexpr size_t most = 20;
    text += fmt::format("\n  {}", title);
    size_t listed = 0;
    for (const T& value : values) {
        if (listed == most) {
            text += fmt::format(" and {} more", values.size() - most);
            break;
        }
        text += format_message("{} {}", listed++ == 0 ? "" : ",", value);
    }
    if (values.empty())
        text += " not recorded";
}

// Lists what `value_of` gives for the slices; nothing stands for a value that was not recorded.
template <class ValueOf>
void list_axis(std::string& text, std::string_view title, const profile& samples, ValueOf value_of) {
    std::set<typename decltype(value_of(slice_key()))::value_type> values;
    for (const slice& part : samples.slices)
        if (const auto value = value_of(part.key))
            values.insert(*value);
    list_values(text, title, values);
}

// A GUI asks for an event as the XML spelt it.
bool names_event(const profile_spec& spec, const std::string& name) {
    return passes(spec.events, name) || passes(spec.events, as_xml_name(name));
}

bool abbreviates(const profile_spec& spec, const event& counted) {
    return std::ranges::any_of(
        spec.events, [&](const std::string& word) { return abbreviates_event(word, counted.family); });
}

// Of twins, which one input counted at two rates, the name without a rate may be one's own.
bool is_twin_of_named(const profile_spec& spec, const profile& samples, const event& counted) {
    return !names_event(spec, counted.name) && names_event(spec, counted.family) &&
           std::ranges::count(samples.events, counted.family, &event::name) != 0;
}

std::optional<i32> recorded(i32 id) {
    return id == all ? std::nullopt : std::optional(id);
}

} // namespace

selector::selector(const profile_spec& spec, symbol_finder& files) : spec_(spec), files_(files) {}

axes selector::filtered_axes() const {
    return {.tgid = !spec_.tgids.empty(),
            .tid = !spec_.tids.empty(),
            .cpu = !spec_.cpus.empty(),
            .comm = !spec_.comms.empty()};
}

bool selector::accepts_event(const event& counted) const {
    // A sum of inputs calls an event by its name without the rate.
    return (names_event(spec_, counted.name) || names_event(spec_, counted.family) ||
            (spec_.abbreviates_events && abbreviates(spec_, counted))) &&
           passes(spec_.counts, counted.count) &&
           passes(spec_.unit_masks, std::optional<u64>(counted.unit_mask));
}

bool selector::accepts_ids(i32 tgid, i32 tid, i32 cpu) const {
    return passes(spec_.tgids, tgid) && passes(spec_.tids, tid) && passes(spec_.cpus, cpu);
}

bool selector::accepts_comm(std::optional<std::string_view> comm) const {
    return spec_.comms.empty() || (comm && std::ranges::any_of(spec_.comms, [&](const std::string& glob) {
                                       return glob == *comm || glob_matches(glob, std::string(*comm).c_str());
                                   }));
}

bool selector::accepts_images(const image& app, const image& sampled) const {
    if (spec_.excludes_dependent && app.name != sampled.name)
        return false;
    if (spec_.names.empty() && spec_.apps.empty() && spec_.images.empty() && spec_.excluded.empty())
        return true;

    const auto spell = [&](const image& entry) {
        return spellings{entry.name,
                         entry.offsets == addressing::named ? entry.name : files_.found_path(entry)};
    };
    const spellings app_names = spell(app);
    const spellings image_names = spell(sampled);
    if (app_names.match(spec_.excluded) || image_names.match(spec_.excluded))
        return false;

    // A bare name is sought like an image, so that a link inside a root stands for its target.
    word_list names = spec_.names;
    for (const std::string& name : spec_.names)
        if (name.starts_with('/'))
            names.push_back(files_.found_path({.name = name, .archive = app.archive}));
    if (app_names.match(names) || image_names.match(names))
        return true;
    if (spec_.apps.empty() ? !names.empty() : !app_names.match(spec_.apps))
        return false;
    return spec_.images.empty() || image_names.match(spec_.images);
}

bool selector::apply(profile& samples, std::span<const time_event> extras, bool lists_threads) const {
    std::map<std::pair<image_id, image_id>, bool> verdicts;
    const auto has_wanted_images = [&](const slice_key& key) {
        const auto [verdict, is_new] = verdicts.try_emplace({key.app, key.image});
        if (is_new)
            verdict->second = accepts_images(samples.images[key.app], samples.images[key.image]);
        return verdict->second;
    };
    enum class demand : u8 { none, extra, named };
    id_vector<event_id, demand> demands;
    for (const event& counted : samples.events)
        demands.add(accepts_event(counted) && !is_twin_of_named(spec_, samples, counted) ? demand::named
                    : std::ranges::count(extras, counted.made_as) != 0                   ? demand::extra
                                                                                         : demand::none);
    const auto accepts = [&](const slice_key& key) {
        // tid: and tgid: have chosen where the critical path starts, and it leads through other threads.
        const bool is_on_path = samples.events[key.event].made_as == time_event::critical_path;
        return demands[key.event] != demand::none &&
               (is_on_path ? passes(spec_.cpus, key.cpu) : accepts_ids(key.tgid, key.tid, key.cpu)) &&
               accepts_comm(comm_of(samples, key));
    };
    const auto is_unwanted = [&](const slice& part) {
        return !accepts(part.key) || !has_wanted_images(part.key);
    };
    std::erase_if(samples.edges, [&](const edge_slice& part) {
        slice_key caller = part.key;
        caller.image = part.from_image;
        if (part.kind != edge_kind::call)
            return !accepts(part.key) || !(has_wanted_images(part.key) || has_wanted_images(caller));
        // Only a session's reader sees the specification.
        return !accepts(part.key) ||
               (samples.images[caller.image].offsets == addressing::named && !has_wanted_images(caller));
    });
    bool has_any = !samples.edges.empty() || std::ranges::any_of(samples.slices, [&](const slice& part) {
        return demands[part.key.event] == demand::named && !is_unwanted(part);
    });
    for (input& source : samples.inputs) {
        std::erase_if(source.threads, [&](const thread_times& thread) {
            return !passes(spec_.tgids, thread.tgid) || !passes(spec_.tids, thread.tid) ||
                   !accepts_comm(thread.name);
        });
        has_any |= lists_threads && !source.threads.empty();
    }
    if (!has_any)
        return false;
    std::erase_if(samples.slices, is_unwanted);
    return true;
}

profile_spec settle_events(profile_spec spec, profile& samples) {
    if (!std::exchange(spec.abbreviates_events, false))
        return spec;
    std::set<std::string> exact;
    word_list families;
    const auto add = [&](const auto& counted) {
        exact.insert({counted.name, counted.family, as_xml_name(counted.name), as_xml_name(counted.family)});
        families.push_back(counted.family);
    };
    std::ranges::for_each(samples.events, add);
    for (const input& source : samples.inputs)
        std::ranges::for_each(source.events, add);

    const profile_spec typed = spec;
    for (std::string& word : spec.events)
        if (const auto found = exact.contains(word) ? std::nullopt : find_event(word, families))
            word = families[*found];
    id_vector<event_id, u8> is_extra;
    for (const event& counted : samples.events)
        is_extra.add(abbreviates(typed, counted) && !names_event(spec, counted.name) &&
                     !names_event(spec, counted.family));
    std::erase_if(samples.slices, [&](const slice& part) { return is_extra[part.key.event] != 0; });
    if (samples.is_empty())
        throw nothing_selected(format_message(
            "no sample files found: profile specification too strict ?\nNo sample of event:{} is selected.",
            join(spec.events, ",")));
    return spec;
}

std::string selector::describe_choices(const profile& samples) const {
    using key = const slice_key&;
    std::string text;
    list_axis(text, "event:", samples, [&](key of) { return std::optional(samples.events[of.event].name); });
    if (!spec_.counts.empty())
        list_axis(text, "count:", samples, [&](key of) { return samples.events[of.event].count; });
    if (!spec_.unit_masks.empty())
        list_axis(text, "unit-mask:", samples, [&](key of) { return samples.events[of.event].unit_mask; });
    if (!spec_.tgids.empty())
        list_axis(text, "tgid:", samples, [](key of) { return recorded(of.tgid); });
    if (!spec_.tids.empty())
        list_axis(text, "tid:", samples, [](key of) { return recorded(of.tid); });
    if (!spec_.cpus.empty())
        list_axis(text, "cpu:", samples, [](key of) { return recorded(of.cpu); });
    if (!spec_.comms.empty())
        list_axis(text, "comm:", samples, [&](key of) { return comm_of(samples, of); });
    const bool filters_both = !spec_.names.empty() || !spec_.excluded.empty() || spec_.excludes_dependent;
    if (filters_both || !spec_.apps.empty())
        list_axis(text, "image:", samples,
                  [&](key of) { return std::optional(samples.images[of.app].name); });
    if (filters_both || !spec_.images.empty())
        list_axis(text, "lib-image:", samples,
                  [&](key of) { return std::optional(samples.images[of.image].name); });
    return text + describe_absent_files(spec_);
}

std::string describe_absent_files(const profile_spec& spec) {
    std::string text;
    for (const std::string& name : spec.names)
        if (name.find_first_of("*?[") == std::string::npos && !exists(name))
            text += format_message("\nThere is no file {}, so it was taken for the name of an image.", name);
    return text;
}

} // namespace opsift
