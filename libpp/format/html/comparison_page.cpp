#include "libpp/format/html/html_formats.h"

#include "libpp/format/compare/comparison_words.h"
#include "libpp/format/html/page.h"

namespace opsift {
namespace {

// Over all events. A page should pass as a mail attachment, and open at once.
constexpr size_t most_nodes = 20'000;
constexpr size_t most_compared_rows = 5'000;

void write_compared_rows(json_writer& json, std::span<const compared_row> rows, page_numbers& numbers) {
    json.key("frame").column(rows, [&](const compared_row& entry) { return numbers.add(entry.symbol); });
    json.key("baseline").column(rows, std::mem_fn(&estimate::baseline));
    json.key("candidate").column(rows, std::mem_fn(&estimate::candidate));
    json.key("change").column(rows, std::mem_fn(&estimate::change));
    json.key("low").column(rows, std::mem_fn(&estimate::low));
    json.key("high").column(rows, std::mem_fn(&estimate::high));
    json.key("verdict").column(rows, [](const compared_row& entry) { return name_of(entry.found); });
    json.key("failsGate").column(rows, std::mem_fn(&compared_row::fails_gate));
}

void write_tree(json_writer& json, const call_tree& tree, page_numbers& numbers, u8 decimals) {
    json.key("parent").column(tree, std::mem_fn(&tree_node::parent));
    json.key("frame").column(
        tree, [&](const tree_node& node) { return node.key == no_key ? i64{-1} : numbers.add(node.key); });
    json.key("total").amounts(tree, [](const tree_node& node) { return node.total.weight; }, decimals);
    json.key("self").amounts(tree, [](const tree_node& node) { return node.self.weight; }, decimals);
    json.key("baselineTotal")
        .amounts(tree, [](const tree_node& node) { return node.total.baseline; }, decimals);
    json.key("baselineSelf")
        .amounts(tree, [](const tree_node& node) { return node.self.baseline; }, decimals);
}

// A frame has its function's colour even if the table has no room for its row, or the threshold hides it.
void add_rows_of_frames(const compared_event& counted, const call_tree& tree,
                        std::vector<compared_row>& rows) {
    hash_set<u32> lacking;
    for (const tree_node& node : tree)
        lacking.insert(node.key);
    for (const compared_row& entry : rows)
        lacking.erase(entry.symbol);
    for (const auto* tested : {&counted.rows, &counted.below_threshold})
        for (const compared_row& entry : *tested)
            if (entry.found != verdict::same && lacking.contains(entry.symbol))
                rows.push_back(entry);
}

void write_event(json_writer& json, const compared_event& counted, size_t events, page_numbers& numbers) {
    const call_tree tree = heaviest_nodes(counted.tree, {.most_nodes = 1 + most_nodes / events});
    json.key("event").value(counted.name);
    json.key("unit").value(counted.unit);
    json.key("verdicts").value(verdict_counts(counted));
    json.key("rowCount").value(counted.rows.size());
    json.key("nodesLeftOut").value(counted.tree.size() - tree.size());
    std::vector<compared_row> rows = counted.foremost_rows(1 + most_compared_rows / events);
    json.key("listedRows").value(rows.size());
    add_rows_of_frames(counted, tree, rows);
    json.key("rows").object([&] { write_compared_rows(json, rows, numbers); });
    json.key("tree").object([&] { write_tree(json, tree, numbers, counted.decimals); });
}

void write_data(json_writer& json, const comparison& compared, const format_options& options) {
    named_values facts{{"Baseline", describe_runs(compared.runs.baseline_names())},
                       {"Candidate", describe_runs(compared.runs.candidate_names())},
                       {"Method", join(method_notes(compared), "\n")}};
    facts.insert(facts.end(), options.labels.begin(), options.labels.end());
    write_notices(json, facts, compared.selection, options);
    json.key("baselineRuns").value(compared.runs.baseline_names().size());
    json.key("candidateRuns").value(compared.runs.candidate_names().size());
    json.key("isInclusive").value(compared.is_inclusive);
    json.key("caveats").value(join(caveats(compared), " "));
    json.key("gate").value(gate_sentence(compared));
    json.key("failsGate").value(compared.gate_failures() != 0);

    page_numbers numbers;
    json.key("views").objects(compared.events, [&](const compared_event& counted) {
        write_event(json, counted, compared.events.size(), numbers);
    });
    json.key("frames").object([&] {
        const auto named = [&](u32 key) -> const paired_symbol& { return compared.symbols[key]; };
        json.key("name").column(numbers.keys(), [&](u32 key) { return named(key).name; });
        json.key("image").column(numbers.keys(), [&](u32 key) { return named(key).image; });
        json.key("isNamed").column(numbers.keys(), [&](u32 key) { return named(key).is_named; });
    });
}

} // namespace

void write_html_comparison(const comparison& compared, const format_options& options, output& out) {
    out.write(make_page("comparison.html", {"comparison.js"},
                        [&](json_writer& json) { write_data(json, compared, options); }));
}

} // namespace opsift
