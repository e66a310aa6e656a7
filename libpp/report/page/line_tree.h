// One tree of all the stacks of a report, whatever their event, class or time, whose frames differ by
// function and line. A page holds that tree and the cost of each stack, and adds up whatever its reader
// chooses.
#pragma once

#include "libpp/report/stacks/report_trees.h"

namespace opsift {

// A line of one function, or of code that was inlined into it.
struct function_line {
    u32 key = 0; // of the function, as in report_trees
    std::string_view file;
    u32 number = 0;
    u64 rank = 0; // 0 if it only leads from one inlined call to the next, in another file than the function's
};

// What tells a frame from its siblings.
struct code_spot {
    u32 key = 0;
    // In line_tree::lines: the sites of the calls that were inlined there, outermost first, and then the line
    // itself, or no_key. Empty if none is known.
    std::vector<u32> lines = {};
};

// Its weights are ranks: shares of a sample's event, by which different events can be compared.
struct line_tree {
    call_tree nodes;              // their keys are spots
    std::vector<code_spot> spots; // first each key alone, under its own number
    std::vector<function_line> lines;
    std::vector<u64> key_ranks; // inclusive; edges count for both their ends
    std::vector<u32> ends;      // the node of each of the report's samples
};

// Ranks the costs of one report. Nothing that weighs anything has the rank 0.
class cost_ranker {
public:
    explicit cost_ranker(const report& built);

    u64 operator()(class_id of, const cost& value) const;

private:
    const report& built_;
    id_vector<measure_id, double> scales_;
};

// The report needs places.
line_tree make_line_tree(const report& built, const report_trees& trees, workers pool);

} // namespace opsift
