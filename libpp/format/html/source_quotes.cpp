#include "libpp/format/html/source_quotes.h"

#include <algorithm>

namespace opsift {

u32 source_quotes::mention(std::string_view file, u32 line) {
    const auto [found, is_new] = numbers_.try_emplace(file, quotes_.size());
    if (is_new)
        quotes_.push_back({file});
    for (u64 near = std::max(line, context_lines + 1) - context_lines; near <= u64{line} + context_lines;
         ++near)
        quotes_[found->second].lines.insert(near);
    return found->second;
}

std::set<std::string> source_quotes::write(json_writer& json, const source_reader& read_source) const {
    std::set<std::string> quoted;
    json.objects(quotes_, [&](const excerpt& file) {
        json.key("path").value(file.path);
        source_lines source(read_source);
        json.key("doubt").value(source.doubt(file.path));
        json.key("text").object([&] {
            for (const u64 number : file.lines)
                if (const std::optional<std::string> text = source.text(file.path, number))
                    json.key(std::to_string(number)).value(*text);
        });
        quoted.insert(source.quoted().begin(), source.quoted().end());
    });
    return quoted;
}

} // namespace opsift
