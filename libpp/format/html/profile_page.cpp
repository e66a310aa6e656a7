#include "libpp/format/html/html_formats.h"

#include "libpp/format/common/class_labels.h"
#include "libpp/format/html/page.h"
#include "libpp/format/html/source_quotes.h"
#include "libpp/report/analysis/profile_view.h"

#include <fmt/core.h>

#include <set>

namespace opsift {
namespace {

// A page should pass as a mail attachment, and open at once.
constexpr size_t most_page_bytes = 8'000'000;
constexpr size_t most_page_entries = 100'000; // in each tree, and each other list
constexpr size_t most_listed_inputs = 8;

std::string inputs_in_short(const profile& source) {
    const std::string& first = source.inputs[input_id{}].name;
    if (source.inputs.size() > 1)
        return fmt::format("{} and {} more", first, source.inputs.size() - 1);
    return first == "-" ? "standard input" : first;
}

named_values facts_of(const profile& source, const format_options& options, size_t classes_left_out,
                      const std::set<std::string>& quoted) {
    std::vector<std::string> inputs;
    for (const input& each : source.inputs)
        if (inputs.size() < most_listed_inputs)
            inputs.push_back(fmt::format("{} ({})", each.name, each.format));
    if (source.inputs.size() > inputs.size())
        inputs.push_back(fmt::format("and {} more", source.inputs.size() - inputs.size()));

    named_values facts{{"Input", join(inputs, "\n")}};
    if (!options.header.empty())
        facts.emplace_back("Recorded", join(options.header, "\n"));
    facts.insert(facts.end(), options.labels.begin(), options.labels.end());
    if (classes_left_out > 0)
        facts.emplace_back("Classes",
                           fmt::format("The {} lightest are only part of \"all\".", classes_left_out));
    facts.emplace_back("Source text", quoted.empty()
                                          ? "None."
                                          : "This page holds lines of:\n" +
                                                join(std::vector(quoted.begin(), quoted.end()), "\n"));
    return facts;
}

// Writes the data of one page, with at most `page_entries` in each kind of list.
class page_writer {
public:
    page_writer(const report& shown, const format_options& options, const report_trees& trees,
                size_t page_entries, json_writer& json)
        : shown_(shown), options_(options), trees_(trees), page_entries_(page_entries), json_(json) {}

    // Returns the files whose text it has written.
    std::set<std::string> write(const profile_views& made) {
        json_.key("input").value(inputs_in_short(*shown_.source));
        json_.key("warnings").column(options_.warnings, std::identity());
        json_.key("hasStacks").value(!trees_.is_flat());
        json_.key("kinds").column(code_kind_names, std::identity());
        json_.key("contextLines").value(context_lines);
        // These mention keys, which the scripts know as "frames", and files. The keys mention images.
        json_.key("views").objects(made.views, [&](const profile_view& view) { write_view(view); });
        json_.key("frames").object([&] { write_names(); });
        json_.key("images").column(image_numbers_.keys(),
                                   [&](u32 id) { return shown_.image_of(image_id{id}).name; });
        std::set<std::string> quoted = quotes_.write(json_.key("files"), options_.read_source);
        write_facts(json_, facts_of(*shown_.source, options_, made.classes_left_out, quoted));
        return quoted;
    }

private:
    void write_view(const profile_view& view) {
        const view_excerpt kept = cut_view(view, page_entries_, options_.threshold);
        const class_id first = view.classes[0];
        const u8 decimals = shown_.measure_of(first).counted.decimals;
        const auto write_keys = [&](std::string_view name, const auto& list, auto member) {
            json_.key(name).column(
                list, [&](const auto& entry) { return key_numbers_.add(index_of(entry.*member)); });
        };
        json_.key("event").value(shown_.measure_of(first).name);
        json_.key("label").value(view.classes.size() > 1 ? "all" : class_label(shown_, first));
        json_.key("unit").value(weight_unit(shown_, first));
        json_.key("total").amount(view.total, decimals);
        json_.key("samples").amount(view.samples, decimals);
        json_.key("kinds").amounts(view.kinds, std::identity(), decimals);
        json_.key("leftOutBelow").amount(kept.left_out_below, decimals);
        json_.key("symbolCount").value(view.symbols.size());
        json_.key("down").object([&] {
            write_tree_columns(json_, kept.down, key_numbers_, decimals);
            json_.key("self").amounts(
                kept.down, [](const tree_node& node) { return node.self.weight; }, decimals);
        });
        json_.key("up").object([&] { write_tree_columns(json_, kept.up, key_numbers_, decimals); });
        json_.key("symbols").object([&] {
            write_keys("frame", kept.symbols, &symbol_cost::symbol);
            json_.key("self").amounts(kept.symbols, std::mem_fn(&symbol_cost::self), decimals);
            json_.key("total").amounts(kept.symbols, std::mem_fn(&symbol_cost::weight), decimals);
        });
        json_.key("calls").object([&] {
            write_keys("caller", kept.calls, &call_cost::caller);
            write_keys("callee", kept.calls, &call_cost::callee);
            json_.key("weight").amounts(kept.calls, std::mem_fn(&call_cost::weight), decimals);
        });
        json_.key("hasAllLines").value(kept.has_all_lines);
        json_.key("lines").object([&] {
            write_keys("frame", kept.lines, &hot_line::symbol);
            json_.key("file").column(kept.lines, [&](const hot_line& hot) { return quotes_.mention(hot); });
            json_.key("line").column(kept.lines, std::mem_fn(&hot_line::line));
            json_.key("weight").amounts(kept.lines, std::mem_fn(&hot_line::weight), decimals);
        });
    }

    void write_names() {
        const std::span<const u32> used = key_numbers_.keys();
        json_.key("name").column(used, [&](u32 key) { return trees_.name(key); });
        json_.key("image").column(used,
                                  [&](u32 key) { return image_numbers_.add(index_of(trees_.image(key))); });
        // Applications and images only group the symbols, and have no kind.
        json_.key("kind").column(used, [&](u32 key) {
            return key < trees_.symbol_count() ? static_cast<int>(kind_of(shown_, symbol_id{key})) : -1;
        });
    }

    const report& shown_;
    const format_options& options_;
    const report_trees& trees_;
    size_t page_entries_;
    json_writer& json_;
    page_numbers key_numbers_;
    page_numbers image_numbers_;
    source_quotes quotes_;
};

} // namespace

void write_html(const report& shown, const format_options& options, output& out) {
    const report_trees trees(shown);
    const profile_views made = make_views(shown, trees, most_page_entries, options.pool);
    // Names take most of the room, and only writing them tells how much.
    for (size_t entries = most_page_entries;;) {
        std::set<std::string> quoted;
        const std::string page = make_page("report.html", {"symbol.js", "report.js"}, [&](json_writer& json) {
            quoted = page_writer(shown, options, trees, entries, json).write(made);
        });
        if (page.size() <= most_page_bytes || entries == 0) {
            for (const std::string& path : quoted)
                out.limit_permissions_to(path);
            out.write(page);
            return;
        }
        entries = u64{entries} * (most_page_bytes / 8 * 7) / page.size();
    }
}

} // namespace opsift
