// Names in Markdown.
#pragma once

#include <string>
#include <string_view>

namespace opsift {

// Within a code span a name cannot become markup, a link or a mention. Only a table's bars need escaping.
// A very long name is cut.
std::string code_span(std::string_view name, bool is_in_table = true);

} // namespace opsift
