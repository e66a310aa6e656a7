// Runs of a candidate against runs of a baseline: for each symbol, how its cost changed and whether that is
// more than noise. Finished data, like a report: formats only print it.
#pragma once

#include "libpp/compare/estimate.h"
#include "libpp/report/query.h"
#include "libpp/report/stacks/call_tree.h"

#include <optional>
#include <string>
#include <vector>

namespace opsift {

// Which inputs of a profile make up which runs. The baseline's runs come first.
struct run_table {
    std::vector<std::string> names;
    size_t baselines = 0;
    id_vector<input_id, u32> of_input;

    std::span<const std::string> baseline_names() const { return std::span(names).first(baselines); }
    std::span<const std::string> candidate_names() const { return std::span(names).subspan(baselines); }
};

// All symbols, of any build, that have one stable image name and one stable name. With --by, one combination
// of the keys' values; the image and the name are then empty unless they are keys.
struct paired_symbol {
    std::string image;
    std::string name; // as --demangle prints it
    bool is_named = true;
    std::vector<std::string> further = {}; // with --by, the values of comparison::further_keys
};

struct renamed_image {
    std::string baseline;
    std::string candidate; // the name that its rows have
};

struct compared_row : estimate {
    u32 symbol = 0; // in comparison::symbols
    bool fails_gate = false;
};

// The symbol of an event's total.
inline constexpr u32 total_symbol = 0;

struct compared_event {
    std::string name;
    std::string unit; // "nanoseconds", "bytes", "samples" or "events"
    bool is_cpu_time = false;
    bool is_exact = false;
    u8 decimals = 0; // of the costs in `tree`, as in `event`
    compared_row total;
    std::vector<compared_row> rows;            // the total too; the largest changes first
    std::vector<compared_row> below_threshold; // rows that were tested, and are not listed
    // With comparison_options::wants_trees. Keys are in comparison::symbols, and costs are sums over runs.
    call_tree tree;

    // The total comes first. What changed is kept before what did not, and what fails the gate before that.
    std::vector<compared_row> foremost_rows(size_t room) const;
};

struct comparison {
    run_table runs;
    bool is_inclusive = false;
    std::optional<double> limit;
    // The total, then the symbols, then the programs and images that the trees group them under.
    std::vector<paired_symbol> symbols;
    std::vector<compared_event> events; // by name
    std::vector<renamed_image> renamed;
    std::optional<estimate> elapsed; // in nanoseconds, if every run says how long it took
    std::string selection;           // the filters in force, if any
    group_query by;
    std::vector<group_key> further_keys; // those besides image and symbol

    size_t gate_failures() const;
};

struct comparison_options {
    bool is_inclusive = false;
    bool wants_trees = false;
    std::optional<double> limit; // --fail-above, in percent of the baseline's total
    // Of these, the weight, the demangling, the filters, --merge=unitmask, --by, the threshold and the
    // workers count.
    query content;
};

// What to build the report of all runs with. Symbols are named and filtered only once they are paired.
query options_for_runs(const comparison_options& options);

// `all_runs` has a class for each input and event. Throws if the runs did not count the same events.
comparison compare_runs(const report& all_runs, run_table runs, const comparison_options& options,
                        const symbol_finder& files);

} // namespace opsift
