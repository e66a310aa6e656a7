// What each source line of each function costs, by itself and in each call that it makes.
// The calls to a function add up to its inclusive cost. For that, a call to a function that is already on
// the stack costs nothing, and every stack starts with a call from a root, since a cut-off stack may start
// anywhere.
#pragma once

#include "libpp/report/report.h"
#include "libutil++/parallel.h"

namespace opsift {

inline constexpr u32 root_function = 0; // has no symbol, and is nobody's callee

struct listed_function {
    symbol_id symbol = no<symbol_id>;
    source_line start;
};

struct line_entry {
    u32 function = 0;
    u32 callee = root_function; // for the line's own cost
    source_line where;          // without a file if that is the function's own
    class_id of{};
    u64 weight = 0;
    u64 samples = 0; // in the call, even if it costs nothing
};

struct line_costs_table {
    std::vector<listed_function> functions; // the root, and then by content
    std::vector<line_entry> costs;          // by function, file, line, callee and class
    std::vector<stretch<line_entry>> lines; // the costs that differ only in class
};

// Of a report with places.
line_costs_table cost_lines(const report& shown, workers pool);

} // namespace opsift
