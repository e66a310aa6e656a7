// --function: what some functions cost, who calls them and where, what they call, and their lines.
#pragma once

#include "libpp/report/stacks/line_stacks.h"

namespace opsift {

// A caller and the site of its call, a callee, or a line of the function itself. The cost of a call is both
// `self` and `inclusive`.
struct function_entry {
    symbol_id symbol{};
    call_site site;
    cost self;
    cost inclusive;
};

// Each list has the heaviest first.
struct function_view {
    symbol_id symbol{};
    class_id of{};
    source_line start = {};
    cost self = {};
    cost inclusive = {}; // if the report has inclusive costs
    std::vector<function_entry> callers = {}, callees = {}, lines = {};
};

// `built` needs places. A view for each class in which a chosen symbol has samples or calls, the heaviest
// function first. Functions and entries below `threshold` percent are left out.
std::vector<function_view> view_functions(const report& built, const id_vector<symbol_id, u8>& is_chosen,
                                          double threshold, workers pool);

} // namespace opsift
