#include "libpp/format/common/source_text.h"

#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t longest_quote = 240; // in bytes; generated sources have lines of megabytes

std::string clipped_line(std::string_view line) {
    line = line.substr(0, line.find_last_not_of(" \t\r\f") + 1);
    if (line.size() <= longest_quote)
        return std::string(line);
    size_t end = longest_quote;
    while (end > 0 && (line[end] & 0xc0) == 0x80)
        --end;
    return std::string(line.substr(0, end)) + "…";
}

} // namespace

std::string line_label(const source_line& line, bool is_whole_path) {
    const std::string_view path = line.file_name();
    return path.empty()
               ? ""
               : std::string(is_whole_path ? path : base_name(path)) + ':' + std::to_string(line.line);
}

source_lines::known_file& source_lines::file(std::string_view name) {
    const auto [found, is_new] = files_.try_emplace(std::string(name));
    known_file& known = found->second;
    if (is_new && read_ && !name.empty()) {
        known.source = read_(name);
        for (std::string_view rest = without_bom(known.source.text ? *known.source.text : std::string_view());
             !rest.empty();)
            known.lines.push_back(take_until(rest, '\n'));
    }
    return known;
}

std::optional<std::string> source_lines::text(std::string_view name, u64 line) {
    const known_file& known = file(name);
    if (line == 0 || line > known.lines.size())
        return std::nullopt;
    quoted_.insert(known.source.path);
    return clipped_line(known.lines[static_cast<size_t>(line - 1)]);
}

std::string source_lines::trimmed(const source_line& line) {
    std::string found = text(line.file_name(), line.line).value_or("");
    std::ranges::replace(found, '\t', ' ');
    return found.erase(0, found.find_first_not_of(' '));
}

} // namespace opsift
