// The passes of build_report, in the order in which it runs them. Each fills in a part of the report.
#pragma once

#include "libpp/name/named_profile.h"
#include "libpp/report/query.h"
#include "libpp/report/report.h"
#include "libpp/report/symbol_filter.h"

namespace opsift {

// The stack filters mark the symbols, whose printed names must be filled in, and this lists the samples that
// pass. A sample whose frames are all hidden goes to the symbol "(hidden)", so that totals do not change.
// Throws if none is left.
named_samples select_samples(const named_profile& named, const id_vector<symbol_id, symbol>& symbols,
                             const query& asked);

// What the other passes work from.
struct report_input {
    const named_profile& named;
    const named_samples& samples; // those that the filters leave
    const arrangement& arranged;
    const query& asked;
};

// A row for each image of each app, and the totals: all of a summary.
void summarize(const report_input& in, report& built);

// A row for each symbol that has samples in an app, by image, app and symbol.
// Returns the first row of each inverted profile, and the end.
std::vector<u32> add_rows(const report_input& in, report& built);

// Merges the stacks of places into stacks of symbols.
stack_table merge_by_symbol(const report_input& in, size_t symbol_count);

// By caller and callee.
std::vector<call_sample> list_edges(const report_input& in);

// These two work from the stacks, and add rows for the symbols that have no samples of their own.
void add_inclusive_costs(const report_input& in, const stack_table& stacks, report& built);
void add_call_graph(const report_input& in, const stack_table& stacks, report& built);

// Sorts the callers and callees of the rows that are shown, and drops those below the threshold.
void order_call_graph(const query& options, report& built);

// The addresses of the rows that are shown.
void add_details(const report_input& in, std::span<const u32> first_rows, report& built);

// The source lines of the `wanted` symbols, the details and, if they have places, the stacks.
void add_lines(const report_input& in, const std::vector<bool>& wanted, report& built);

// Replaces the rows with those of --by, which it also chooses and sorts.
void group_rows(const query& asked, const symbol_filter& filter, report& built);

} // namespace opsift
