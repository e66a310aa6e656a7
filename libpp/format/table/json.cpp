// Each row and arc is a line of its own, so that the lines can be made on all threads, and read with grep.

#include "libpp/format/table/table_formats.h"

#include "libpp/compare/difference.h"
#include "libpp/format/common/json_writer.h"
#include "libpp/format/table/function_records.h"
#include "libutil++/formatting.h"

#include <set>

namespace opsift {
namespace {

constexpr size_t rows_a_chunk = 512;

void write_unless_empty(json_writer& json, std::string_view text) {
    text.empty() ? json.value(nullptr) : json.value(text);
}

void write_id(json_writer& json, i32 id) {
    id == all ? json.value("all") : json.value(id);
}

void write_cost(json_writer& json, std::string_view samples, std::string_view period, const cost& value,
                u8 decimals) {
    json.key(samples).amount(value.samples, decimals);
    json.key(period).amount(value.period, decimals);
}

// Writes the members of a report's objects.
class json_members {
public:
    json_members(const report& built, const format_options& options, json_writer& json)
        : built_(built), options_(options), json_(json) {}

    void of_event(const measure& group) {
        event_key(group.classes[0], group.counted.count);
        write_unless_empty(json_.key("unit"), group.counted.unit);
        json_.key("weight").value(group.by_period ? "period" : "samples");
        write_cost(json_, "samples", "period", built_.total_of(group), group.counted.decimals);
    }

    void of_class(class_id of) {
        class_key(of);
        write_cost(json_, "samples", "period", built_.totals[of], decimals_of(of));
    }

    void of_row(const record& entry) {
        class_key(entry.of, task_of(built_, entry));
        const image& sampled = image_or_none(built_, entry.owner->image);
        json_.key("app").value(image_or_none(built_, entry.owner->app).name);
        json_.key("image").value(sampled.name);
        write_unless_empty(json_.key("symbol"), entry.named ? entry.named->name : "");
        write_unless_empty(json_.key("vma"), entry.address ? fmt::format("{:x}", *entry.address) : "");
        write_unless_empty(json_.key("file"), entry.line.file_name());
        json_.key("line").value(entry.line.file && entry.has_line_number ? std::optional(entry.line.line)
                                                                         : std::nullopt);
        write_cost(json_, "samples", "period", entry.value, decimals_of(entry.of));
        write_unless_empty(json_.key("build_id"), sampled.build_id);
        if (built_.inclusive)
            write_cost(json_, "inclusive_samples", "inclusive_period", entry.inclusive,
                       decimals_of(entry.of));
        write_ratios(entry.of, entry.all_classes);
        if (const std::optional<time_window> span = window_of(built_, entry)) {
            json_.key("from").amount(span->from, decimals_of_seconds);
            json_.key("to").amount(span->to, decimals_of_seconds);
        }
        for (const auto& [key, value] : options_.labels)
            json_.key(key).value(value);
        if (const std::optional<baseline_cost>& before = entry.baseline)
            write_cost(json_, "baseline_samples", "baseline_period", before->value, before->decimals);
    }

    void of_arc(const row& caller, const row& callee, const arc& call, const class_cost& share) {
        class_key(share.of);
        json_.key("app").value(built_.image_of(callee.app).name);
        json_.key("caller_image").value(built_.image_of(caller.image).name);
        json_.key("caller").value(built_.symbols[caller.symbol].name);
        json_.key("callee_image").value(built_.image_of(callee.image).name);
        json_.key("callee").value(built_.symbols[callee.symbol].name);
        write_cost(json_, "samples", "period", share.value, decimals_of(share.of));
        write_ratios(share.of, call.costs);
    }

private:
    u8 decimals_of(class_id of) const { return built_.measure_of(of).counted.decimals; }

    void write_ratios(class_id of, stretch<class_cost> costs) {
        for (const ratio& each : built_.ratios) {
            const auto values = ratio_values(built_, each, of, costs);
            for (size_t at = 0; at < values.size(); ++at)
                json_.key(each.name + std::string(ratio_endings[at])).value(values[at]);
        }
    }

    void event_key(class_id of, const std::optional<u64>& count) {
        const event& counted = built_.measure_of(of).counted;
        json_.key("event").value(counted.name);
        json_.key("count").value(count);
        if (counted.unit_mask && !built_.classes[of].unit_mask)
            json_.key("unitmask").value("all");
        else
            json_.key("unitmask").value(built_.classes[of].unit_mask);
    }

    void class_key(class_id of) { class_key(of, task_of(built_.classes[of])); }

    void class_key(class_id of, const group_values& column) {
        event_key(of, built_.classes[of].count);
        write_id(json_.key("tgid"), column.tgid);
        write_id(json_.key("tid"), column.tid);
        write_id(json_.key("cpu"), column.cpu);
        json_.key("input").value(column.input == no<input_id> ? "all"
                                                              : built_.source->inputs[column.input].name);
        if (options_.separates_comms)
            json_.key("comm").value(column.comm == no<string_id> ? "all"
                                                                 : built_.source->strings[column.comm]);
    }

    const report& built_;
    const format_options& options_;
    json_writer& json_;
};

// Appends the objects of an array, each on a new line.
class json_lines {
public:
    json_lines(const format_options& options, text_buffer& text, bool is_first)
        : options_(options), text_(text), is_first_(is_first) {}

    template <class Fill>
    void add(const report& built, Fill fill) {
        text_ << (std::exchange(is_first_, false) ? "\n" : ",\n");
        json_writer json(text_);
        json.object([&] { fill(json_members(built, options_, json)); });
    }

private:
    const format_options& options_;
    text_buffer& text_;
    bool is_first_;
};

void write_head(const report& built, const format_options& options, output& out) {
    text_buffer text;
    json_lines events(options, text << "{\"version\":1,\n\"events\":[", true);
    for (const measure& group : built.measures)
        events.add(built, [&](json_members members) { members.of_event(group); });
    json_lines classes(options, text << "],\n\"classes\":[", true);
    for (const class_id of : built.classes.ids())
        classes.add(built, [&](json_members members) { members.of_class(of); });
    out.write((text << "],\n\"rows\":[").view());
}

void write_rows(const report& built, const format_options& options, output& out) {
    // In a call graph, rows that have no samples, and so no record, may come first.
    size_t first = 0;
    for (bool is_found = false; !is_found && first < built.shown.size(); first += is_found ? 0 : 1)
        for_each_record(built, built.rows[built.shown[first]], [&](const record&) { is_found = true; });
    const std::span<const u32> rows = std::span(built.shown).subspan(first);

    out.write_chunks(options.pool, chunk_count(rows.size(), rows_a_chunk),
                     [&](size_t chunk, text_buffer& text) {
                         json_lines lines(options, text, chunk == 0);
                         const std::function add = [&](const record& entry) {
                             lines.add(built, [&](json_members members) { members.of_row(entry); });
                         };
                         for (size_t at = chunk * rows_a_chunk;
                              at < std::min(rows.size(), (chunk + 1) * rows_a_chunk); ++at)
                             for_each_record(built, built.rows[rows[at]], add);
                     });
}

// The arcs that the text report shows, once each: there, most appear at both their ends.
void write_arcs(const report& built, const format_options& options, output& out) {
    text_buffer text;
    json_lines lines(options, text << "],\n\"arcs\":[", true);
    std::set<std::pair<u32, u32>> written;
    const auto add = [&](u32 caller, u32 callee, const arc& call) {
        if (call.is_self || !written.emplace(caller, callee).second)
            return;
        for (const class_cost& share : built[call.costs])
            lines.add(built, [&](json_members members) {
                members.of_arc(built.rows[caller], built.rows[callee], call, share);
            });
    };
    for (const u32 at : built.shown) {
        for (const arc& call : built[built.calls_of(built.rows[at]).callers])
            add(call.row, at, call);
        for (const arc& call : built[built.calls_of(built.rows[at]).callees])
            add(at, call.row, call);
        out.write(text.view());
        text.clear();
    }
    out.write(text.view());
}

} // namespace

void write_json(const report& built, const format_options& options, output& out) {
    write_head(built, options, out);
    write_rows(built, options, out);
    if (built.graph)
        write_arcs(built, options, out);
    out.write("]}\n");
}

void write_json_difference(const difference& changes, const format_options& options, output& out) {
    write_head(*changes.after, options, out);
    text_buffer text;
    json_lines lines(options, text, true);
    for_each_record(changes, [&](const report& side, const record& entry) {
        lines.add(side, [&](json_members members) { members.of_row(entry); });
        out.write(text.view());
        text.clear();
    });
    out.write("]}\n");
}

void write_json_functions(const report& built, std::span<const function_view> views,
                          const format_options& options, output& out) {
    write_head(built, options, out);
    function_records records(options);
    bool is_first = true;
    records.write(built, views, out, [&](text_buffer& text, const record& entry) {
        json_lines(records.options(), text, std::exchange(is_first, false))
            .add(built, [&](json_members members) { members.of_row(entry); });
    });
    out.write("]}\n");
}

} // namespace opsift
