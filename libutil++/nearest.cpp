#include "libutil++/nearest.h"

#include "libutil++/strings.h"
#include "libutil++/width.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>
#include <tuple>

namespace opsift {
namespace {

bool is_alike(unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
}

// The fewest letters to add, drop, change or swap so that `word` is part of `name`.
size_t slips_between(std::string_view word, std::string_view name) {
    std::vector<size_t> row(word.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<size_t> last = row;
    std::vector<size_t> older = row;
    size_t fewest = word.size();
    for (size_t at = 0; at < name.size(); ++at) {
        older.swap(last);
        last.swap(row);
        for (size_t end = 1; end <= word.size(); ++end) {
            row[end] = std::min({row[end - 1] + 1, last[end] + 1,
                                 last[end - 1] + (is_alike(word[end - 1], name[at]) ? 0 : 1)});
            if (at > 0 && end > 1 && is_alike(word[end - 1], name[at - 1]) &&
                is_alike(word[end - 2], name[at]))
                row[end] = std::min(row[end], older[end - 2] + 1);
        }
        fewest = std::min(fewest, row.back());
    }
    return fewest;
}

std::string_view longest_plain_stretch(std::string_view pattern) {
    std::string_view longest;
    while (!pattern.empty()) {
        const std::string_view next = pattern.substr(0, pattern.find_first_of("\\^$.*+?|()[]{}"));
        longest = next.size() > longest.size() ? next : longest;
        pattern.remove_prefix(std::min(next.size() + 1, pattern.size()));
    }
    return longest;
}

} // namespace

std::vector<std::string> nearest_names(std::string_view word, std::span<const std::string> names) {
    constexpr size_t most = 3;
    // The work is the product of the two lengths, and there can be a million names.
    word = word.substr(0, 48);
    constexpr size_t longest_name = 256;
    std::set<std::tuple<size_t, size_t, std::string_view>> best;
    for (const std::string_view name : names) {
        if (const size_t slips = slips_between(word, name.substr(0, longest_name)); slips <= word.size() / 3)
            best.emplace(slips, name.size(), name);
        if (best.size() > most)
            best.erase(std::prev(best.end()));
    }
    std::vector<std::string> found;
    for (const auto& [slips, size, name] : best)
        if (!word.empty() && slips == std::get<0>(*best.begin()))
            found.emplace_back(name);
    return found;
}

std::string suggest_names(std::string_view word, bool is_pattern, std::span<const std::string> names) {
    constexpr size_t widest = 300;
    const std::vector<std::string> found =
        nearest_names(is_pattern ? longest_plain_stretch(word) : word, names);
    std::string text = found.empty()       ? ""
                       : found.size() == 1 ? "\nThe nearest name is:"
                                           : "\nThe nearest names are:";
    for (const std::string& name : found)
        text += "\n  " + cut_middle(on_one_line(name), widest);
    return text;
}

} // namespace opsift
