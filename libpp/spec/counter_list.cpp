#include "libpp/spec/counter_list.h"

#include "libutil++/error.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <set>

namespace opsift {
namespace {

constexpr size_t largest_list = size_t{16} << 20;

// Removes the first name, which is empty before a separator. In cpu/event=0x3c,umask=0/ the comma is none.
std::string_view take_name(std::string_view& names) {
    size_t end = names.find_first_of(" \t,/");
    while (end != std::string_view::npos && names[end] == '/') {
        const size_t close = names.find_first_of(" \t/", end + 1);
        end = names.find_first_of(" \t,/",
                                  1 + (close != std::string_view::npos && names[close] == '/' ? close : end));
    }
    const std::string_view name = names.substr(0, end);
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    return name;
}

} // namespace

counter_list read_counter_list(const std::string& path) {
    input_stream source(path);
    const std::string text = source.read_rest(largest_list);
    if (text.find('\0') != std::string::npos)
        fail("{}: not a counter list: it has NUL bytes. If it is UTF-16, save it as UTF-8.", source.name());
    counter_list list{source.name()};
    std::set<std::string_view> seen;
    u64 number = 0;
    for (std::string_view rest = without_bom(text); !rest.empty();) {
        std::string_view whole = take_until(rest, '\n');
        ++number;
        if (trim(whole).find('\r') != std::string_view::npos)
            fail("{}:{}: lines end in CR alone; convert them to LF or CRLF", list.file, number);
        std::string_view line = trim(take_until(whole, '#'));
        if (trim(take_until(line, ':')) != "pmc")
            continue;
        while (!line.empty())
            if (const std::string_view name = take_name(line); !name.empty() && seen.insert(name).second)
                list.events.push_back({std::string(name), number});
    }
    if (list.events.empty())
        fail("{}: no events are named; list them on lines such as \"pmc: cycles, instructions\"", list.file);
    return list;
}

void select_events(const counter_list& list, profile_spec& spec) {
    word_list chosen;
    for (const listed_event& listed : list.events)
        if (spec.events.empty() || std::ranges::find(spec.events, listed.name) != spec.events.end())
            chosen.push_back(listed.name);
    if (chosen.empty())
        fail("{} lists none of event:{}", list.file, join(spec.events, ","));
    spec.events = std::move(chosen);
}

void warn_of_missing_events(const counter_list& list, const profile_spec& spec, const profile& selected,
                            diagnostics& messages) {
    std::set<std::string_view> missing(spec.events.begin(), spec.events.end());
    // Of names that the command line has ruled out, only the inputs' own lists of events can tell.
    if (std::ranges::none_of(selected.inputs, [](const input& source) { return source.events.empty(); }) &&
        !selected.inputs.empty()) {
        std::set<std::string_view> recorded;
        for (const input& source : selected.inputs)
            for (const event_facts& facts : source.events)
                recorded.insert(facts.samples == 0 ? std::string_view() : facts.name);
        for (const listed_event& listed : list.events)
            if (!recorded.contains(listed.name))
                missing.insert(listed.name);
    }
    for (const slice& part : selected.slices)
        missing.erase(selected.events[part.key.event].name);
    for (const listed_event& listed : list.events)
        if (missing.contains(listed.name))
            messages.warn(
                fmt::format("{}:{}: warning: no samples for event {}", list.file, listed.line, listed.name));
}

} // namespace opsift
