#include "libpp/format/html/source_quotes.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t longest_line = 240; // in bytes; generated sources have lines of megabytes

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

u32 source_quotes::mention(const hot_line& hot) {
    const auto [found, is_new] = numbers_.try_emplace(hot.file, quotes_.size());
    if (is_new)
        quotes_.push_back({hot.file});
    for (u64 line = std::max(hot.line, context_lines + 1) - context_lines;
         line <= u64{hot.line} + context_lines; ++line)
        quotes_[found->second].lines.insert(line);
    return found->second;
}

std::set<std::string> source_quotes::write(json_writer& json, const source_reader& read_source) const {
    std::set<std::string> quoted;
    json.objects(quotes_, [&](const excerpt& file) {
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
