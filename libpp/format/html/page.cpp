#include "libpp/format/html/page.h"

#include "libpp/format/html/assets.h"
#include "libutil++/error.h"

#include <array>

namespace opsift {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>opsift</title>
)";

std::string_view asset(std::string_view name) {
    for (const html_asset& each : html_assets())
        if (each.name == name)
            return each.text;
    fail("{} was not built into this program", name);
}

void write_pairs(json_writer& json, const named_values& pairs) {
    json.array([&] {
        for (const auto& pair : pairs)
            json.column(std::array<std::string_view, 2>{pair.first, pair.second}, std::identity());
    });
}

} // namespace

std::string make_page(std::string_view markup, std::initializer_list<std::string_view> scripts,
                      const std::function<void(json_writer&)>& write_members) {
    text_buffer data;
    json_writer json(data);
    json.object([&] { write_members(json); });

    text_buffer page;
    page << head << "<style>\n"
         << asset("page.css") << "</style>\n</head>\n<body>\n"
         << "<noscript><p class=\"empty\">This report needs JavaScript.</p></noscript>\n"
         << asset(markup) << R"(<script type="application/json" id="data">)";
    // Only a '<' can end a script element or change how it is parsed, and JSON has it only in strings.
    for (const char letter : data.view())
        letter == '<' ? page << "\\u003c" : page << letter;
    page << "</script>\n<script type=\"module\">\n";
    for (const char* script :
         {"dom.js", "lists.js", "names.js", "numbers.js", "notices.js", "search.js", "state.js", "keys.js",
          "canvas.js", "tree.js", "flame.js", "graph_card.js", "table.js"})
        page << asset(script);
    for (const std::string_view script : scripts)
        page << asset(script);
    page << "</script>\n</body>\n</html>\n";
    return std::string(page.view());
}

void write_notices(json_writer& json, const named_values& facts, std::string_view selection,
                   const format_options& options) {
    write_pairs(json.key("facts"), facts);
    json.key("selection").value(selection);
    write_pairs(json.key("doubts"), options.doubts);
    json.key("warnings").column(options.warnings, std::identity());
}

} // namespace opsift
