#include "libpp/model/event_names.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <set>

namespace opsift {
namespace {

// The letters are those of perf-list(1). Anything else after a colon is a tracepoint's name, or a number.
std::string_view without_modifiers(std::string_view name) {
    const size_t mark = name.find_last_not_of("ukhIGHpPSDWebRX");
    if (mark == std::string_view::npos || (name[mark] != ':' && name[mark] != '/'))
        return name;
    return name.substr(0, name[mark] == ':' ? mark : mark + 1);
}

} // namespace

bool abbreviates_event(std::string_view word, std::string_view name) {
    const std::string_view plain = without_modifiers(name);
    const std::vector<std::string_view> parts = split(plain, '/');
    if (word == plain || parts.size() != 3)
        return word == plain;
    // cpu-clock/freq=999/, cpu_core/cycles,period=9/ or cpu_core/cycles:ppp/
    const std::string_view term = parts[1].substr(0, parts[1].find(','));
    if (term.empty() || term.find('=') != std::string_view::npos)
        return word == parts[0];
    return word == term || word == without_modifiers(term);
}

std::optional<size_t> find_event(std::string_view word, std::span<const std::string> names) {
    auto found = std::ranges::find(names, word);
    if (found != names.end())
        return found - names.begin();
    std::set<std::string> fitting;
    for (const std::string& name : names)
        if (abbreviates_event(word, name))
            fitting.insert(name);
    if (fitting.size() > 1)
        fail("several events fit {}; name one of them: {}", word,
             join(std::vector(fitting.begin(), fitting.end()), ", "));
    if (fitting.empty())
        return std::nullopt;
    return std::ranges::find(names, *fitting.begin()) - names.begin();
}

} // namespace opsift
