// The call trees of a report, as a person reads them. Their keys are the report's symbols, numbered as
// they are, and after those the applications and images that stacks are grouped under.
#pragma once

#include "libpp/report/stacks/call_tree.h"

#include <string>

namespace opsift {

// A node of a tree that is read from top to bottom: each is followed by its children, the heaviest first,
// and among equals the first by name.
struct outline_line {
    u32 key = 0;
    u32 depth = 0;
    u64 self = 0;
    u64 total = 0;
    bool is_last = false; // of its siblings
};

// Borrows the report, which must have been built with stacks.
class report_trees {
public:
    explicit report_trees(const report& shown);

    call_tree tree_of(std::span<const class_id> classes) const;

    // The root, at depth 0, and the nodes that have `percent` of the class's total.
    std::vector<outline_line> outline_of(class_id of, bool is_inverted, double percent) const;

    bool is_flat() const { return keys_.is_flat; }
    u32 symbol_count() const { return shown_.symbols.size(); }
    std::string name(u32 key) const;
    image_id image(u32 key) const;

private:
    const report& shown_;
    tree_keys keys_;
    id_vector<class_id, std::vector<const stack_sample*>> samples_;
};

} // namespace opsift
