// Names that read alike get one part back, which splits them into smaller groups, and so on in each of those.
// A list comes back a level at a time: f(std::vector const&) before f(std::vector<int, ...> const&).
#include "libpp/name/compact_names.h"

#include "libutil++/function_name.h"
#include "libutil++/numbering.h"

#include <algorithm>
#include <array>
#include <optional>

namespace opsift {
namespace {

// For each name_part, how deep its cuts are put back.
using detail_levels = std::array<u32, static_cast<size_t>(name_part::clone) + 1>;

// Few, so that the work follows the length of the names however deeply they nest.
constexpr u32 level_steps[] = {1, 2, 3, 4, ~u32{0}};

std::string spell(std::string_view name, std::span<const name_cut> cuts, const detail_levels& levels) {
    std::string kept;
    size_t next = 0;
    for (const name_cut& cut : cuts)
        if (cut.begin >= next && cut.depth >= levels[static_cast<size_t>(cut.part)]) {
            kept += name.substr(next, cut.begin - next);
            next = cut.end;
        }
    return kept += name.substr(next);
}

struct namesake {
    std::string_view name;
    std::vector<name_cut> cuts;
    std::string* result;
};

// How a group reads at some levels.
struct reading {
    detail_levels levels;
    std::vector<std::string> texts;
    size_t distinct = 0;
    size_t length = 0;

    reading(std::span<const namesake> group, const detail_levels& shown) : levels(shown) {
        for (const namesake& member : group)
            length += texts.emplace_back(spell(member.name, member.cuts, levels)).size();
        distinct = hash_set<std::string_view, hash_text>(texts.begin(), texts.end()).size();
    }
};

// The least of one part that tells any of them apart.
std::optional<reading> split_by(name_part part, std::span<const namesake> group, detail_levels levels) {
    u32 deepest = 0;
    for (const namesake& member : group)
        for (const name_cut& cut : member.cuts)
            deepest = std::max(deepest, cut.part == part ? cut.depth + 1 : 0);
    // "const" reads well only after a parameter list.
    if (u32& list = levels[static_cast<size_t>(name_part::parameters)]; part == name_part::qualifiers)
        list = std::max(list, 1U);
    u32& level = levels[static_cast<size_t>(part)];
    for (const u32 step : level_steps)
        if (level < step && level < deepest) {
            level = step;
            if (reading tried(group, levels); tried.distinct > 1)
                return tried;
        }
    return std::nullopt;
}

// Of the three kinds of list, the one that tells most apart, or else is shorter. The rest say less of which
// function it is, so they come after.
std::optional<reading> best_split(std::span<const namesake> group, const detail_levels& levels) {
    std::optional<reading> best;
    for (size_t index = 0; index < levels.size(); ++index) {
        const auto part = static_cast<name_part>(index);
        if (best && part > name_part::enclosing)
            break;
        std::optional<reading> tried = split_by(part, group, levels);
        if (tried &&
            (!best || std::pair(tried->distinct, best->length) > std::pair(best->distinct, tried->length)))
            best = std::move(tried);
    }
    return best;
}

void tell_apart(std::vector<namesake> group, const detail_levels& levels) {
    const std::optional<reading> split = group.size() > 1 ? best_split(group, levels) : std::nullopt;
    if (!split)
        return;
    text_numbering texts;
    std::vector<std::vector<namesake>> smaller(split->distinct);
    for (size_t at = 0; at < group.size(); ++at) {
        *group[at].result = split->texts[at];
        smaller[texts.add(split->texts[at])].push_back(std::move(group[at]));
    }
    for (std::vector<namesake>& each : smaller)
        tell_apart(std::move(each), split->levels);
}

// The members of each set of two or more equal texts.
std::vector<std::vector<u32>> find_alike(const std::vector<std::string>& texts) {
    text_numbering distinct;
    std::vector<std::vector<u32>> groups(texts.size());
    for (u32 at = 0; at < texts.size(); ++at)
        groups[distinct.add(texts[at])].push_back(at);
    std::erase_if(groups, [](const std::vector<u32>& members) { return members.size() < 2; });
    return groups;
}

} // namespace

std::string compact_name(std::string_view name) {
    return spell(name, find_cuts(name), {});
}

std::vector<std::string> compact_names(std::span<const std::string_view> names, workers pool) {
    text_numbering distinct;
    std::vector<u32> numbers;
    numbers.reserve(names.size());
    for (const std::string_view name : names)
        numbers.push_back(distinct.add(name));
    const std::vector<std::string_view>& whole = distinct.keys();

    std::vector<std::string> compact(whole.size());
    parallel_ranges(pool, whole.size(), 512, [&](size_t begin, size_t end) {
        for (size_t at = begin; at < end; ++at)
            compact[at] = compact_name(whole[at]);
    });
    const std::vector<std::vector<u32>> alike = find_alike(compact);
    parallel_for(pool, alike.size(), [&](size_t task) {
        std::vector<namesake> group;
        for (const u32 at : alike[task])
            group.push_back({whole[at], find_cuts(whole[at]), &compact[at]});
        tell_apart(std::move(group), {});
    });

    // Whole names cannot clash, so an odd one that still reads like another, whole or not, stays whole.
    for (const std::vector<u32>& members : find_alike(compact))
        for (const u32 at : members)
            compact[at] = whole[at];
    const hash_set<std::string_view, hash_text> taken(whole.begin(), whole.end());
    std::vector<std::string> results;
    results.reserve(names.size());
    for (const u32 at : numbers)
        results.emplace_back(taken.contains(compact[at]) ? whole[at] : compact[at]);
    return results;
}

} // namespace opsift
