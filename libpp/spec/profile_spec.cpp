#include "libpp/spec/profile_spec.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <set>

namespace opsift {
namespace {

bool holds(const word_list& words, std::string_view word) {
    return std::ranges::find(words, word) != words.end();
}

word_list unless_all(word_list values) {
    return holds(values, "all") ? word_list() : std::move(values);
}

std::optional<u64> parse_mask(std::string_view text) {
    if (text.starts_with("0x") || text.starts_with("0X"))
        return parse_hex(text);
    return parse_number(text, text.starts_with('0') ? 8 : 10);
}

template <class T>
std::vector<T> numbers(std::string_view word, const word_list& values,
                       std::optional<T> (*parse)(std::string_view) = nullptr) {
    std::vector<T> parsed;
    for (const std::string& value : unless_all(values)) {
        const std::optional<T> number = parse ? parse(value) : parse_number<T>(value);
        if (!number)
            fail("invalid profile specification: \"{}\" in {} is not a number", value, word);
        parsed.push_back(*number);
    }
    return parsed;
}

// The commas between the slashes of cpu/event=0x3c,umask=0/ are part of the name.
word_list join_event_terms(const word_list& values) {
    word_list names;
    for (const std::string& value : values)
        if (!names.empty() && std::ranges::count(names.back(), '/') == 1)
            names.back() += ',' + value;
        else
            names.push_back(value);
    return names;
}

// Returns false if the tag is not one of ours.
bool apply_tag(std::string_view word, std::string_view tag, std::string_view value, profile_spec& spec,
               word_list& excluded_sessions) {
    const word_list values = split_list(value);
    if (tag == "archive")
        spec.archive = value;
    else if (tag == "input")
        spec.inputs.emplace_back(value);
    else if (tag == "session")
        spec.sessions = values;
    else if (tag == "session-exclude")
        excluded_sessions = values;
    else if (tag == "image")
        spec.apps = values;
    else if (tag == "lib-image")
        spec.images = values;
    else if (tag == "image-exclude")
        spec.excluded = values;
    else if (tag == "event")
        spec.events = unless_all(join_event_terms(values));
    else if (tag == "count")
        spec.counts = numbers<u64>(word, values);
    else if (tag == "unit-mask")
        spec.unit_masks = numbers(word, values, parse_mask);
    else if (tag == "tgid")
        spec.tgids = numbers<i32>(word, values);
    else if (tag == "tid")
        spec.tids = numbers<i32>(word, values);
    else if (tag == "cpu")
        spec.cpus = numbers<i32>(word, values);
    else if (tag == "comm")
        spec.comms = values;
    else
        return false;
    // An unset shell variable must not widen a selection unnoticed.
    if (value.empty())
        fail("invalid profile specification: {} has no value", word);
    return true;
}

} // namespace

std::vector<word_list> split_sides(const word_list& words) {
    word_list common;
    std::vector<word_list> sides;
    bool is_inside = false;
    bool is_valid = true;
    for (const std::string& word : words) {
        if (word == "{" || word == "{}") {
            is_valid &= !is_inside;
            sides.emplace_back();
            is_inside = word == "{";
        } else if (word == "}") {
            is_valid &= is_inside;
            is_inside = false;
        } else {
            (is_inside ? sides.back() : common).push_back(word);
        }
    }
    if (is_valid && sides.empty())
        return {common};
    if (!is_valid || is_inside || sides.size() != 2 || (sides[0].empty() && !sides[1].empty()))
        fail("invalid profile specification: a comparison is written {{ A }} {{ B }}, and A cannot be empty");
    if (sides[0].empty() && common.empty())
        return {common};
    for (word_list& side : sides)
        side.insert(side.begin(), common.begin(), common.end());
    return sides;
}

profile_spec parse_profile_spec(const word_list& words) {
    profile_spec spec;
    word_list excluded_sessions;
    std::set<std::string_view> seen;
    for (const std::string_view word : words) {
        std::string_view value = word;
        const std::string_view tag = take_until(value, ':');
        const bool is_tagged = tag != word && apply_tag(word, tag, value, spec, excluded_sessions);
        if (!is_tagged)
            spec.names.emplace_back(word);
        if (!seen.insert(is_tagged && tag != "input" ? word.substr(0, tag.size() + 1) : word).second)
            fail("tag specified more than once: {}", word);
    }

    word_list sessions;
    for (const std::string& session : spec.sessions)
        if (!holds(excluded_sessions, session) && !holds(sessions, session))
            sessions.push_back(session);
    if (sessions.empty())
        fail("No session given: session-exclude: removes all of {}", join(spec.sessions, ","));
    spec.sessions = std::move(sessions);
    return spec;
}

} // namespace opsift
