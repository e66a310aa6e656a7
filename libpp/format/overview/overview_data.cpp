// The overview as CSV and JSON, with whole names. doc/overview.schema.json describes the JSON.
#include "libpp/format/common/csv_cell.h"
#include "libpp/format/common/json_writer.h"
#include "libpp/format/overview/overview_formats.h"
#include "libpp/report/costs.h"
#include "libpp/report/overview/overview.h"
#include "libutil++/formatting.h"

namespace opsift {
namespace {

void write_entry(const overview& made, list_kind kind, const top_entry& entry, json_writer& json) {
    json.key("percent").value(entry.percent);
    json.key("samples").amount(entry.value.samples, made.leading.counted.decimals);
    json.key("period").amount(entry.value.period, made.leading.counted.decimals);
    if (kind <= list_kind::threads) {
        json.key("name").value(entry.name);
        if (entry.id != all)
            json.key("id").value(entry.id);
    } else if (kind == list_kind::waits) {
        json.key("state").value(entry.name);
        for (const u32 function : entry.functions) {
            json.key("name").value(made.functions[function].name);
            json.key("image").value(made.functions[function].image);
        }
    } else if (kind == list_kind::paths) {
        json.key("frames").column(entry.functions,
                                  [&](u32 function) { return made.functions[function].name; });
        json.key("has_callers").value(entry.has_callers);
    } else {
        json.key("name").value(made.functions[entry.functions.front()].name);
        json.key("image").value(made.functions[entry.functions.front()].image);
    }
    if (kind == list_kind::lines) {
        json.key("file").value(entry.file);
        json.key("line").value(entry.line);
        json.key("text").value(entry.text);
    }
}

void write_doubt(const doubt& found, json_writer& json) {
    json.key("kind").value(doubt_names[index_of(found.kind)]);
    json.key("percent").value(found.percent);
    json.key("finding").value(found.finding);
    json.key("remedies").objects(found.remedies, [&](const remedy& each) {
        json.key("text").value(each.text);
        if (!each.image.empty()) {
            json.key("image").value(each.image);
            json.key("build_id").value(each.build_id);
            json.key("percent").value(each.percent);
        }
    });
}

// What a row has no use for is empty.
struct csv_row {
    std::string_view section;
    std::string name;
    std::string value;
    std::optional<cost> counted;
    std::string image;
    std::string place; // an id, or a file and a line
    std::string text;
};

std::string figure_text(double value) {
    return fmt::format("{:.6g}", value);
}

csv_row row_of(const overview& made, list_kind kind, const top_entry& entry) {
    csv_row made_row{list_names[index_of(kind)], entry.name, figure_text(entry.percent), entry.value};
    for (const u32 function : entry.functions) {
        made_row.name += (made_row.name.empty() ? "" : ";") + made.functions[function].name;
        made_row.image = made.functions[function].image;
    }
    made_row.place = entry.id != all   ? std::to_string(entry.id)
                     : entry.line != 0 ? fmt::format("{}:{}", entry.file, entry.line)
                                       : "";
    made_row.text = entry.text.value_or("");
    return made_row;
}

std::vector<csv_row> rows_of(const overview& made) {
    std::vector<csv_row> rows{{"event", made.leading.name, "100", made.total}};
    if (made.duration_ns != 0)
        rows.push_back({"recording", "duration_ns", std::to_string(made.duration_ns)});
    if (made.busy_cpus)
        rows.push_back({"recording", "busy_cpus", figure_text(*made.busy_cpus)});
    if (const std::optional<waiting>& waited = made.waited)
        rows.push_back({"waiting", std::string(name_of(waited->of)),
                        figure_text(percent_of(waited->waits_ns, waited->total_ns))});
    if (made.to_record)
        rows.push_back(
            {.section = "recording", .name = "to_record", .text = std::string(recipe_for(*made.to_record))});
    for (const named_ratio& each : made.ratios) {
        rows.push_back({"ratios", each.name, figure_text(each.estimate.value)});
        if (each.estimate.low && each.estimate.high) {
            rows.push_back({"ratios", each.name + "_low", figure_text(*each.estimate.low)});
            rows.push_back({"ratios", each.name + "_high", figure_text(*each.estimate.high)});
        }
    }
    for (const doubt& found : made.judged.doubts)
        for (const remedy& each : found.remedies)
            rows.push_back({.section = "doubts",
                            .name = std::string(doubt_names[index_of(found.kind)]),
                            .value = figure_text(each.image.empty() ? found.percent : each.percent),
                            .image = each.image,
                            .text = found.finding + ": " + each.text});
    for (const top_list& list : made.lists)
        for (const top_entry& entry : list.entries)
            rows.push_back(row_of(made, list.kind, entry));
    for (const next_command& next : made.next)
        rows.push_back({.section = "next", .name = next.purpose, .text = next.command});
    return rows;
}

} // namespace

void write_csv_overview(const overview& made, const format_options& /*options*/, output& out) {
    const u8 decimals = made.leading.counted.decimals;
    text_buffer text;
    text << "section,name,value,samples,period,image,place,text\n";
    for (const csv_row& next : rows_of(made)) {
        write_csv_text(text << next.section << ',', next.name);
        text << ',' << next.value << ','
             << (next.counted ? amount_string(next.counted->samples, decimals) : "") << ','
             << (next.counted ? amount_string(next.counted->period, decimals) : "");
        for (const std::string* cell : {&next.image, &next.place, &next.text})
            write_csv_text(text << ',', *cell);
        text << '\n';
    }
    out.write(text.view());
}

void write_json_overview(const overview& made, const format_options& options, output& out) {
    const auto as_it_is = [](const std::string& word) { return std::string_view(word); };
    text_buffer text;
    json_writer json(text);
    json.object([&] {
        json.key("version").value(1);
        json.key("inputs").column(made.inputs, as_it_is);
        json.key("command").value(made.command);
        json.key("event").value(made.leading.name);
        json.key("samples").amount(made.total.samples, made.leading.counted.decimals);
        json.key("period").amount(made.total.period, made.leading.counted.decimals);
        json.key("other_events").column(made.other_events, as_it_is);
        json.key("duration_ns").value(made.duration_ns);
        json.key("busy_cpus").value(made.busy_cpus);
        if (const std::optional<waiting>& waited = made.waited)
            json.key("waiting").object([&] {
                json.key("event").value(name_of(waited->of));
                json.key("total_ns").value(waited->total_ns);
                json.key("waits_ns").value(waited->waits_ns);
                json.key("mostly").value(waited->is_most);
            });
        if (made.to_record)
            json.key("to_record").value(recipe_for(*made.to_record));
        json.key("ratios").objects(made.ratios, [&](const named_ratio& each) {
            json.key("name").value(each.name);
            json.key("value").value(each.estimate.value);
            json.key("low").value(each.estimate.low);
            json.key("high").value(each.estimate.high);
        });
        json.key("named_percent").value(made.judged.named);
        json.key("whole_stacks_percent").value(made.judged.whole_stacks);
        json.key("doubts").objects(made.judged.doubts, [&](const doubt& found) { write_doubt(found, json); });
        json.key("warnings").column(options.warnings, as_it_is);
        for (const top_list& list : made.lists)
            json.key(list_names[index_of(list.kind)]).objects(list.entries, [&](const top_entry& entry) {
                write_entry(made, list.kind, entry, json);
            });
        json.key("next").objects(made.next, [&](const next_command& next) {
            json.key("command").value(next.command);
            json.key("purpose").value(next.purpose);
        });
    });
    out.write((text << '\n').view());
}

} // namespace opsift
