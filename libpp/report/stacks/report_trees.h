// The call trees of a report, as a person reads them. Their keys are the report's symbols, numbered as
// they are, and after those the applications and images that stacks are grouped under, and last any
// pairs of a symbol and a call site.
#pragma once

#include "libpp/report/stacks/call_tree.h"
#include "libpp/report/stacks/line_stacks.h"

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

    // Tells frames apart by the call that joins them to the node above: their caller's, or in a tree that is
    // to be inverted, their own. The report needs places.
    void split_by_calls(bool is_inverted, workers pool);

    call_tree tree_of(std::span<const class_id> classes) const;

    // The root, at depth 0, and the nodes that have `percent` of the class's total.
    std::vector<outline_line> outline_of(class_id of, bool is_inverted, double percent) const;

    const tree_keys& keys() const { return keys_; }
    bool is_flat() const { return keys_.is_flat; }
    u32 symbol_count() const { return shown_.symbols.size(); }
    u32 first_split() const { return symbol_count() + 2 * shown_.source->images.size(); }
    std::string name(u32 key) const;
    image_id image(u32 key) const;
    call_site site(u32 key) const;

private:
    u32 unsplit(u32 key) const {
        return key < first_split() ? key : index_of(splits_[key - first_split()].first);
    }

    const report& shown_;
    tree_keys keys_;
    id_vector<class_id, std::vector<const stack_sample*>> samples_;
    std::vector<call_site> sites_;
    std::vector<std::pair<symbol_id, u32>> splits_;
};

} // namespace opsift
