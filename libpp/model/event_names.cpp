#include "libpp/model/event_names.h"

#include "libutil++/strings.h"

#include <optional>
#include <vector>

namespace opsift {
namespace {

// Without a rate, modifiers or a PMU: "cycles" for cpu_core/cycles/u.
std::string bare_name(std::string_view name) {
    const std::string rateless = rateless_event_name(name);
    const std::vector<std::string_view> parts = split(rateless, '/');
    std::string_view event = parts[parts.size() == 3 ? 1 : 0];
    return std::string(take_until(event, ':'));
}

} // namespace

std::string with_unit_mask(std::string_view event, u32 mask) {
    return std::string(event) + " (unit mask " + std::to_string(mask) + ')';
}

std::string rateless_event_name(std::string_view name) {
    if (const auto words = split(name, ':'); words.size() == 3 && parse_number(words[1]))
        if (const std::optional<u32> mask = parse_number<u32>(words[2]))
            return with_unit_mask(words[0], *mask);
    const std::vector<std::string_view> parts = split(name, '/');
    if (parts.size() != 3)
        return std::string(name);
    std::vector<std::string> terms;
    for (const std::string_view term : split(parts[1], ','))
        if (!term.starts_with("period=") && !term.starts_with("freq="))
            terms.emplace_back(term);
    const std::string modifiers(parts[2]);
    if (terms.empty())
        return std::string(parts[0]) + (modifiers.empty() || modifiers.starts_with(':') ? "" : ":") +
               modifiers;
    return std::string(parts[0]) + '/' + join(terms, ",") + '/' + modifiers;
}

bool counts_cpu_time(std::string_view name) {
    return is_among(bare_name(name), {"cpu-clock", "task-clock", "cycles", "cpu-cycles", "ref-cycles", "cpu",
                                      "CPU_CLK_UNHALTED", "cpu_clk_unhalted", "CPU_CYCLES", "TIMER"});
}

bool counts_work(std::string_view name) {
    return is_among(bare_name(name), {"instructions", "branches", "branch-instructions", "page-faults",
                                      "faults", "minor-faults", "alloc_objects", "inuse_objects"});
}

} // namespace opsift
