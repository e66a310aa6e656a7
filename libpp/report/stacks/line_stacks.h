// Stacks whose frames are lines: the sampled one, and the site of each call, real or inlined.
#pragma once

#include "libpp/report/report.h"

#include <functional>
#include <tuple>

namespace opsift {

// The stacks of a report with places, without its edges. Above a node in inlined code there is one more for
// each inlined call, outermost first, with the node's symbol and address and the line of that call. A report
// with --inline has such nodes already, under the names of the inlined functions, and gets no more.
stack_table stacks_of_lines(const report& built, workers pool);

// The same node by node, in order: visit(node, calls) gets the calls that were inlined there, outermost
// first.
void for_each_node_with_calls(
    const report& built, workers pool,
    const std::function<void(const stack_node& node, std::span<const inlined_call> calls)>& visit);

// Where a frame makes its call.
struct call_site {
    source_line line; // in the text of its own function
    source_line via;  // if that line's call was inlined, where the inlined code makes the real one

    auto content() const { return std::tuple(line.file_name(), line.line, via.file_name(), via.line); }
};

struct site_table {
    std::vector<call_site> distinct;
    std::vector<u32> of_frames;
};

// `frames` have symbols of `built`, and their addresses and lines.
site_table find_call_sites(const report& built, std::span<const stack_node> frames, workers pool);

} // namespace opsift
