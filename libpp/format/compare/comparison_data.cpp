// A comparison for programs: CSV and JSON, with the same columns.
#include "libpp/format/common/csv_cell.h"
#include "libpp/format/common/json_writer.h"
#include "libpp/format/compare/comparison_formats.h"
#include "libpp/format/compare/comparison_words.h"
#include "libutil++/formatting.h"

namespace opsift {
namespace {

void write_json_estimate(json_writer& json, const estimate& entry) {
    json.key("baseline").value(entry.baseline);
    json.key("candidate").value(entry.candidate);
    json.key("change").value(entry.change);
    json.key("low").value(entry.low);
    json.key("high").value(entry.high);
    json.key("verdict").value(name_of(entry.found));
}

void write_json_row(json_writer& json, const comparison& compared, const compared_event& counted,
                    const compared_row& entry) {
    const paired_symbol& named = compared.symbols[entry.symbol];
    json.key("event").value(counted.name);
    json.key("image").value(named.image);
    json.key("symbol").value(named.name);
    write_json_estimate(json, entry);
    json.key("unit").value(counted.unit);
    json.key("fails_gate").value(entry.fails_gate);
    for (size_t at = 0; at < named.further.size(); ++at) {
        const group_key key = compared.further_keys[at];
        json.key(name_of(key));
        if (named.further[at].empty())
            json.value(nullptr);
        else if (const auto number = parse_number(named.further[at]);
                 number && (key == group_key::cpu || key == group_key::line))
            json.value(*number);
        else
            json.value(named.further[at]);
    }
}

void write_json_head(json_writer& json, const comparison& compared, const format_options& options) {
    json.key("version").value(1);
    json.key("baseline_runs").column(compared.runs.baseline_names(), std::identity());
    json.key("candidate_runs").column(compared.runs.candidate_names(), std::identity());
    json.key("inclusive").value(compared.is_inclusive);
    json.key("confidence").value(1 - comparison_risk);
    json.key("fail_above").value(compared.limit);
    json.key("fails_gate").value(compared.gate_failures() != 0);
    if (const std::optional<estimate>& elapsed = compared.elapsed)
        json.key("elapsed_ns").object([&] { write_json_estimate(json, *elapsed); });
    json.key("notes").column(method_notes(compared), std::identity());
    json.key("warnings").column(options.warnings, std::identity());
    json.key("events").objects(compared.events, [&](const compared_event& counted) {
        json.key("event").value(counted.name);
        json.key("unit").value(counted.unit);
    });
}

} // namespace

void write_csv_comparison(const comparison& compared, const format_options& options, output& out) {
    text_buffer text;
    text << "event,image,symbol,baseline,candidate,change,low,high,verdict,unit,fails_gate,baseline_runs,"
            "candidate_runs";
    for (const auto& label : options.labels)
        write_csv_text(text << ',', label.first);
    for (const group_key key : compared.further_keys)
        text << ',' << name_of(key);
    text << '\n';
    for (const compared_event& counted : compared.events)
        for (const compared_row& entry : counted.rows) {
            write_csv_text(text, counted.name);
            write_csv_text(text << ',', compared.symbols[entry.symbol].image);
            write_csv_text(text << ',', compared.symbols[entry.symbol].name);
            text << fmt::format(",{},{},{},{},{},{},", entry.baseline, entry.candidate, entry.change,
                                entry.low, entry.high, name_of(entry.found));
            write_csv_text(text, counted.unit);
            text << fmt::format(",{},{},{}", entry.fails_gate, compared.runs.baseline_names().size(),
                                compared.runs.candidate_names().size());
            for (const auto& label : options.labels)
                write_csv_text(text << ',', label.second);
            for (const std::string& value : compared.symbols[entry.symbol].further)
                write_csv_text(text << ',', value);
            out.write((text << '\n').view());
            text.clear();
        }
}

void write_json_comparison(const comparison& compared, const format_options& options, output& out) {
    text_buffer text;
    json_writer json(text);
    json.object([&] {
        write_json_head(json, compared, options);
        json.key("rows").array([&] {
            for (const compared_event& counted : compared.events)
                for (const compared_row& entry : counted.rows) {
                    json.object([&] {
                        write_json_row(json, compared, counted, entry);
                        for (const auto& [key, value] : options.labels)
                            json.key(key).value(value);
                    });
                    out.write(text.view());
                    text.clear();
                }
        });
    });
    out.write((text << '\n').view());
}

} // namespace opsift
