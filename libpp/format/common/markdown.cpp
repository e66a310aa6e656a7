#include "libpp/format/common/markdown.h"

#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {

std::string code_span(std::string_view name, bool is_in_table) {
    constexpr size_t longest_name = 240;
    const std::string clean = on_one_line(printable_utf8(name.substr(0, longest_name)));
    std::string inside;
    size_t longest_run = 0;
    size_t run = 0;
    for (const char letter : clean) {
        run = letter == '`' ? run + 1 : 0;
        longest_run = std::max(longest_run, run);
        inside += letter == '|' && is_in_table ? "\\|" : std::string(1, letter);
    }
    if (inside.empty())
        return "";
    const std::string fence(longest_run + 1, '`');
    return fmt::format("{0}{1}{2}{3}{1}{0}", fence, longest_run == 0 ? "" : " ", inside,
                       name.size() > longest_name ? "..." : "");
}

} // namespace opsift
