// The figures that a page shows for one choice of event and class. All are computed from every sample, so
// leaving the light entries out of the page changes none of the others.
#pragma once

#include "libpp/report/analysis/breakdown.h"
#include "libpp/report/analysis/hot_lines.h"
#include "libpp/report/stacks/report_trees.h"
#include "libutil++/parallel.h"

#include <array>

namespace opsift {

struct symbol_cost {
    u32 symbol = 0;
    u64 self = 0;
    u64 weight = 0; // inclusive
};

struct call_cost {
    u32 caller = 0;
    u32 callee = 0;
    u64 weight = 0;
};

// Each list is by falling weight, so a page can hold any start of it.
struct profile_view {
    std::vector<class_id> classes; // one, or all those of an event
    double portion = 1;            // of the page's room
    u64 total = 0;
    u64 samples = 0;
    std::array<u64, code_kind_names.size()> kinds{};
    call_tree down;
    call_tree up;
    std::vector<symbol_cost> symbols;
    std::vector<call_cost> calls;
    std::vector<hot_line> lines;
};

struct profile_views {
    std::vector<profile_view> views; // for each event, all its classes together and then each alone
    size_t classes_left_out = 0;
};

// For a page with at most `page_entries` in each kind of list. The trees have one node more than there is
// room for, which tells the weight at which they were cut.
profile_views make_views(const report& shown, const report_trees& trees, size_t page_entries, workers pool);

// The start of each of a view's lists, which it borrows.
struct view_excerpt {
    std::span<const tree_node> down;
    std::span<const tree_node> up;
    std::span<const symbol_cost> symbols;
    std::span<const call_cost> calls;
    std::vector<hot_line> lines;
    u64 left_out_below = 0; // 0 if the trees and calls are whole
    bool has_all_lines = false;
};

// What fits a page of `page_entries`, and has `percent` of the total.
view_excerpt cut_view(const profile_view& view, size_t page_entries, double percent);

code_kind kind_of(const report& shown, symbol_id id);

} // namespace opsift
