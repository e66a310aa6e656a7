#include "libpp/format/html/profile_page.h"

#include "libpp/format/common/class_labels.h"
#include "libpp/format/html/page.h"
#include "libpp/format/html/profile_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace opsift {
namespace {

// A page should pass as a mail attachment, and open at once.
constexpr size_t most_page_bytes = 8'000'000;
constexpr size_t most_page_entries = 100'000; // in each tree, and each other list
constexpr size_t entries_per_source_line = 5;
constexpr size_t most_listed_inputs = 8;

u64 weight_of(const tree_node& node) {
    return node.total.weight;
}
u64 weight_of(const frame_cost& entry) {
    return entry.total;
}
u64 weight_of(const call_cost& call) {
    return call.weight;
}

// The least weight that leaves at most `room` entries.
template <class T>
u64 least_to_fit(const std::vector<T>& entries, size_t room) {
    return entries.size() > room ? weight_of(entries[room]) + 1 : 0;
}

template <class T>
std::span<const T> at_least(const std::vector<T>& entries, u64 least, size_t always_kept = 0,
                            size_t room = ~size_t{0}) {
    return {entries.begin(), std::partition_point(entries.begin() + always_kept,
                                                  entries.begin() + std::min(room, entries.size()),
                                                  [&](const T& entry) { return weight_of(entry) >= least; })};
}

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
    page_writer(const report& shown, const format_options& options, const stack_frames& frames,
                size_t page_entries, json_writer& json)
        : shown_(shown), options_(options), frames_(frames), page_entries_(page_entries), json_(json),
          frame_numbers_(frames.count()), image_numbers_(shown.source->images.size()) {}

    // Returns the files whose text it has written.
    std::set<std::string> write(const profile_views& made) {
        json_.key("input").value(inputs_in_short(*shown_.source));
        json_.key("warnings").column(options_.warnings, std::identity());
        json_.key("hasStacks").value(!frames_.is_flat());
        json_.key("kinds").column(code_kind_names, std::identity());
        json_.key("contextLines").value(context_lines);
        // These mention frames and files, and the frames mention images.
        json_.key("views").objects(made.views, [&](const profile_view& view) { write_view(view); });
        json_.key("frames").object([&] { write_frames(); });
        json_.key("images").column(image_numbers_.mentioned(),
                                   [&](u32 id) { return shown_.image_of(image_id{id}).name; });
        std::set<std::string> quoted = excerpts_.write(json_.key("files"), options_.read_source);
        json_.key("facts").array([&] {
            for (const auto& [name, value] :
                 facts_of(*shown_.source, options_, made.classes_left_out, quoted))
                json_.column(std::array<std::string_view, 2>{name, value}, std::identity());
        });
        return quoted;
    }

private:
    // One weight cuts all lists. A symbol weighs no less than its nodes and calls, so each of those that is
    // kept has its row in the table.
    void write_view(const profile_view& view) {
        const size_t room = view.room(page_entries_);
        // Trees keep as many ties as fit: all the frames of a deep recursion weigh the same, and to drop them
        // would leave an empty page.
        const u64 trees = std::max({least_to_fit(view.down, room), least_to_fit(view.up, room), u64{1}});
        const u64 least = std::max({least_weight(view.total, options_.threshold), trees - 1,
                                    least_to_fit(view.symbols, room), least_to_fit(view.calls, room)});
        const std::span down = at_least(view.down, least, 1, room);
        const std::span up = at_least(view.up, least, 1, room);
        const std::span symbols = at_least(view.symbols, least);
        const std::span calls = at_least(view.calls, least);
        const bool is_whole = down.size() == view.down.size() && up.size() == view.up.size() &&
                              calls.size() == view.calls.size();

        const u8 decimals = shown_.measure_of(view.classes[0]).counted.decimals;
        json_.key("event").value(view.event);
        json_.key("label").value(view.label);
        json_.key("unit").value(weight_unit(shown_, view.classes[0]));
        json_.key("total").amount(view.total, decimals);
        json_.key("samples").amount(view.samples, decimals);
        json_.key("kinds").amounts(view.kinds, std::identity(), decimals);
        json_.key("leftOutBelow").amount(is_whole ? 0 : std::max(least, trees), decimals);
        json_.key("symbolCount").value(view.symbols.size());
        json_.key("down").object([&] {
            write_tree_columns(json_, down, frame_numbers_, decimals);
            json_.key("self").amounts(down, [](const tree_node& node) { return node.self.weight; }, decimals);
        });
        json_.key("up").object([&] { write_tree_columns(json_, up, frame_numbers_, decimals); });
        json_.key("symbols").object([&] {
            json_.key("frame").column(symbols,
                                      [&](const frame_cost& entry) { return frame_numbers_(entry.frame); });
            json_.key("self").amounts(symbols, std::mem_fn(&frame_cost::self), decimals);
            json_.key("total").amounts(symbols, std::mem_fn(&frame_cost::total), decimals);
        });
        json_.key("calls").object([&] {
            json_.key("caller").column(calls,
                                       [&](const call_cost& call) { return frame_numbers_(call.caller); });
            json_.key("callee").column(calls,
                                       [&](const call_cost& call) { return frame_numbers_(call.callee); });
            json_.key("weight").amounts(calls, std::mem_fn(&call_cost::weight), decimals);
        });
        write_lines(view, symbols, room / entries_per_source_line);
    }

    void write_lines(const profile_view& view, std::span<const frame_cost> symbols, size_t room) {
        std::vector<bool> is_listed(frames_.symbol_count());
        for (const frame_cost& entry : symbols)
            is_listed[entry.frame] = true;
        std::vector<hot_line> lines;
        for (const hot_line& hot : view.lines)
            if (lines.size() < room && is_listed[index_of(hot.symbol)])
                lines.push_back(hot);

        const u8 decimals = shown_.measure_of(view.classes[0]).counted.decimals;
        json_.key("hasAllLines").value(lines.size() < room && options_.threshold == 0);
        json_.key("lines").object([&] {
            json_.key("frame").column(
                lines, [&](const hot_line& hot) { return frame_numbers_(index_of(hot.symbol)); });
            json_.key("file").column(lines, [&](const hot_line& hot) { return excerpts_.mention(hot); });
            json_.key("line").column(lines, std::mem_fn(&hot_line::line));
            json_.key("weight").amounts(lines, std::mem_fn(&hot_line::weight), decimals);
        });
    }

    void write_frames() {
        const std::span<const u32> used = frame_numbers_.mentioned();
        json_.key("name").column(used, [&](u32 frame) { return frames_.name(frame); });
        json_.key("image").column(used,
                                  [&](u32 frame) { return image_numbers_(index_of(frames_.image(frame))); });
        // Applications and images only group the symbols, and have no kind.
        json_.key("kind").column(used, [&](u32 frame) {
            return frame < frames_.symbol_count() ? static_cast<int>(kind_of(shown_, frames_, frame)) : -1;
        });
    }

    const report& shown_;
    const format_options& options_;
    const stack_frames& frames_;
    size_t page_entries_;
    json_writer& json_;
    page_numbers frame_numbers_;
    page_numbers image_numbers_;
    source_excerpts excerpts_;
};

} // namespace

void write_html(const report& shown, const format_options& options, output& out) {
    const page_parts parts{
        "report.html",
        {"dom.js", "names.js", "numbers.js", "state.js", "flame.js", "table.js", "symbol.js", "report.js"}};
    const stack_frames frames(shown);
    const profile_views made = make_views(shown, frames, most_page_entries, options.pool);
    // Names take most of the room, and only writing them tells how much.
    for (size_t entries = most_page_entries;;) {
        std::set<std::string> quoted;
        const std::string page = make_page(parts, [&](json_writer& json) {
            json.object([&] { quoted = page_writer(shown, options, frames, entries, json).write(made); });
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
