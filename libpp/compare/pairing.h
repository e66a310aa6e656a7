// Which events, images and symbols of the runs are one in their comparison.
#pragma once

#include "libpp/compare/comparison.h"
#include "libpp/report/stacks/group_costs.h"

namespace opsift {

// Fills in only the names and units. Throws if a run lacks an event, or if `weight` is samples and those
// stand for different periods.
id_vector<measure_id, compared_event> pair_events(const report& all_runs, const run_table& runs,
                                                  weighting weight);

struct paired_images {
    id_vector<image_id, std::string_view> names;
    std::vector<renamed_image> renamed;
};

// Images pair by their stable names. Besides, one that only the baseline has goes by the name of one that
// only the candidate has, if it is plainly the same under another name: bench-old and bench-new, libz.so.1.2
// and libz.so.1.3. `symbol_names` are the stable names of the report's symbols.
paired_images pair_images(const report& all_runs, const run_table& runs,
                          std::span<const std::string> symbol_names);

struct paired_symbols {
    std::vector<paired_symbol> symbols; // the total, and then by image and full name
    id_vector<symbol_id, u32> of_symbol;
    paired_images images;
    std::vector<bool> is_selected; // by -i and -e, in any spelling that any run has for it
};

paired_symbols pair_symbols(const report& all_runs, const run_table& runs, const query& options,
                            const symbol_finder& files);

// The rows of --by, whose values pair as images and symbols do.
struct paired_groups {
    std::vector<paired_symbol> rows; // the total first
    std::vector<group_cost> costs;   // their groups are in `rows`
};

std::vector<group_key> further_keys(const group_query& by);

paired_groups pair_groups(const report& all_runs, const run_table& runs, const paired_symbols& symbols,
                          const group_query& by, workers pool);

} // namespace opsift
