#include "libpp/report/analysis/hot_lines.h"

#include <tuple>

namespace opsift {
namespace {

constexpr size_t most_lines_of_a_symbol = 24;

void add_lines(const report& shown, const row& entry, const std::vector<bool>& is_wanted,
               std::vector<hot_line>& lines) {
    for (const detail& sampled : shown.details_of(entry)) {
        u64 weight = 0;
        for (const class_cost& share : shown[sampled.costs])
            weight += is_wanted[index_of(share.of)] ? shown.weight(share) : 0;
        if (weight > 0 && sampled.line.line > 0 && !sampled.line.file_name().empty())
            lines.push_back({entry.symbol, sampled.line.file_name(), sampled.line.line, weight});
    }
}

// Adds up the entries of equal lines, and keeps the hottest.
void keep_hottest(std::vector<hot_line>& lines) {
    const auto line_of = [](const hot_line& hot) { return std::pair(hot.line, hot.file); };
    std::ranges::sort(lines, {}, line_of);
    size_t count = 0;
    for (const hot_line& hot : lines) {
        if (count > 0 && line_of(lines[count - 1]) == line_of(hot))
            lines[count - 1].weight += hot.weight;
        else
            lines[count++] = hot;
    }
    lines.resize(count);
    std::ranges::stable_sort(lines, std::greater(), &hot_line::weight);
    lines.resize(std::min(count, most_lines_of_a_symbol));
}

} // namespace

std::vector<hot_line> find_hot_lines(const report& shown, std::span<const class_id> classes) {
    std::vector<bool> is_wanted(shown.classes.size());
    for (const class_id of : classes)
        is_wanted[index_of(of)] = true;

    // A symbol has a row for each application.
    std::vector<u32> order = shown.shown;
    std::ranges::stable_sort(order, {}, [&](u32 at) { return shown.rows[at].symbol; });

    std::vector<hot_line> found;
    std::vector<hot_line> lines;
    for (size_t at = 0; at < order.size(); ++at) {
        const row& entry = shown.rows[order[at]];
        add_lines(shown, entry, is_wanted, lines);
        if (at + 1 == order.size() || shown.rows[order[at + 1]].symbol != entry.symbol) {
            keep_hottest(lines);
            found.insert(found.end(), lines.begin(), lines.end());
            lines.clear();
        }
    }
    const auto content = [&](const hot_line& hot) {
        const symbol& owner = shown.symbols[hot.symbol];
        return std::tie(owner.address, hot.line, owner.raw_name, hot.file, shown.image_of(owner.image).name);
    };
    std::ranges::sort(found, [&](const hot_line& left, const hot_line& right) {
        return left.weight != right.weight ? left.weight > right.weight : content(left) < content(right);
    });
    return found;
}

} // namespace opsift
