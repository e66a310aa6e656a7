// The figures that a page shows for one choice of event and class. All are computed from every sample, so
// leaving the light entries out of the page changes none of the others.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/html/hot_lines.h"
#include "libpp/report/analysis/code_kind.h"
#include "libpp/report/stacks/stack_frames.h"

#include <array>
#include <string>
#include <vector>

namespace opsift {

// Each list is by falling weight, so a page can hold any start of it.
struct profile_view {
    std::string event;
    std::string label;
    std::vector<class_id> classes;
    double portion = 1; // of the page's room
    u64 total = 0;
    u64 samples = 0;
    std::array<u64, code_kind_names.size()> kinds{};
    call_tree down;
    call_tree up;
    std::vector<frame_cost> symbols;
    std::vector<call_cost> calls;
    std::vector<hot_line> lines;

    // How many entries of a list this view may have if the page may have `page_entries`.
    size_t room(size_t page_entries) const;
};

struct profile_views {
    std::vector<profile_view> views; // for each event, all its classes together and then each alone
    size_t classes_left_out = 0;
};

// The trees have one node more than there is room for, which tells the weight at which they were cut.
profile_views make_views(const report& shown, const stack_frames& frames, size_t page_entries, workers pool);

code_kind kind_of(const report& shown, const stack_frames& frames, u32 frame);

} // namespace opsift
