#include "libpp/format/table/function_records.h"

#include "libpp/report/analysis/function_views.h"

namespace opsift {

function_records::function_records(format_options options) : options_(std::move(options)) {
    options_.labels.insert(options_.labels.begin(),
                           {{"function", ""}, {"relation", ""}, {"via", ""}, {"text", ""}});
}

void function_records::write(const report& built, std::span<const function_view> views, output& out,
                             const std::function<void(text_buffer&, const record&)>& write_record) {
    source_lines sources(options_.read_source);
    text_buffer text;
    for (const function_view& view : views) {
        options_.labels[0].second = built.symbols[view.symbol].name;
        const auto add = [&](std::string_view relation, const std::vector<function_entry>& entries) {
            options_.labels[1].second = relation;
            for (const auto& [id, site, self, inclusive] : entries) {
                options_.labels[2].second = line_label(site.via, true);
                options_.labels[3].second = sources.trimmed(site.line);
                const row owner{no<image_id>, built.symbols[id].image, id};
                write_record(text,
                             {&owner, view.of, &built.symbols[id], std::nullopt, site.line, self, inclusive});
            }
        };
        add("function", {{view.symbol, {view.start}, view.self, view.inclusive}});
        add("caller", view.callers);
        add("callee", view.callees);
        add("line", view.lines);
        out.write(text.view());
        text.clear();
    }
    for (const std::string& path : sources.quoted())
        out.limit_permissions_to(path);
}

} // namespace opsift
