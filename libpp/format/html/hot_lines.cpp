#include "libpp/format/html/hot_lines.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t most_lines_of_a_symbol = 24;
constexpr size_t longest_line = 240; // in bytes; generated sources have lines of megabytes

void add_lines(const report& shown, const row& entry, const std::vector<bool>& is_wanted,
               std::vector<hot_line>& lines) {
    for (const detail& place : shown.details_of(entry)) {
        u64 weight = 0;
        for (const class_cost& share : shown[place.costs])
            weight += is_wanted[index_of(share.of)] ? shown.weight(share) : 0;
        if (weight > 0 && place.line.line > 0 && !place.line.file_name().empty())
            lines.push_back({entry.symbol, place.line.file_name(), place.line.line, weight});
    }
}

// Adds up the entries of equal lines, and keeps the hottest.
void keep_hottest(std::vector<hot_line>& lines) {
    const auto place = [](const hot_line& hot) { return std::pair(hot.line, hot.file); };
    std::ranges::sort(lines, {}, place);
    size_t count = 0;
    for (const hot_line& hot : lines) {
        if (count > 0 && place(lines[count - 1]) == place(hot))
            lines[count - 1].weight += hot.weight;
        else
            lines[count++] = hot;
    }
    lines.resize(count);
    std::ranges::stable_sort(lines, std::greater(), &hot_line::weight);
    lines.resize(std::min(count, most_lines_of_a_symbol));
}

std::string clipped(std::string_view line) {
    line = line.substr(0, line.find_last_not_of(" \t\r\f") + 1);
    if (line.size() <= longest_line)
        return std::string(line);
    size_t end = longest_line;
    while (end > 0 && (line[end] & 0xc0) == 0x80)
        --end;
    return std::string(line.substr(0, end)) + "…";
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

u32 source_excerpts::mention(const hot_line& hot) {
    const auto [found, is_new] = numbers_.try_emplace(hot.file, excerpts_.size());
    if (is_new)
        excerpts_.push_back({hot.file});
    for (u64 line = std::max(hot.line, context_lines + 1) - context_lines;
         line <= u64{hot.line} + context_lines; ++line)
        excerpts_[found->second].lines.insert(line);
    return found->second;
}

std::set<std::string> source_excerpts::write(json_writer& json, const source_reader& read_source) const {
    std::set<std::string> quoted;
    json.objects(excerpts_, [&](const excerpt& file) {
        json.key("path").value(file.path);
        const source_text source = read_source ? read_source(file.path) : source_text();
        json.key("doubt").value(source.doubt);
        std::string_view rest = without_bom(source.text ? *source.text : std::string_view());
        json.key("text").object([&] {
            for (u64 number = 1; !rest.empty() && number <= *file.lines.rbegin(); ++number) {
                const std::string_view line = take_until(rest, '\n');
                if (file.lines.contains(number)) {
                    json.key(std::to_string(number)).value(clipped(line));
                    quoted.insert(source.path);
                }
            }
        });
    });
    return quoted;
}

} // namespace opsift
