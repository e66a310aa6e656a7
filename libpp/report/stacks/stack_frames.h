// The call trees of a report, as a person reads them. Its frames are the report's symbols, numbered as
// they are, and after those the applications and images that stacks are grouped under.
#pragma once

#include "libpp/report/report.h"
#include "libpp/report/stacks/call_tree.h"

#include <span>
#include <string>
#include <vector>

namespace opsift {

// Borrows the report, which must have been built with stacks.
class stack_frames {
public:
    explicit stack_frames(const report& shown);

    // Each stack is under its application if that is known, as in folded output. Where no sample has a
    // caller, the levels are application, image, symbol.
    call_tree tree_of(std::span<const class_id> classes) const;

    std::span<const stack_sample* const> samples_of(class_id of) const { return samples_[of]; }
    bool is_flat() const { return is_flat_; }

    u32 count() const { return symbol_count() + 2 * image_count(); }
    u32 symbol_count() const { return shown_.symbols.size(); }
    std::string name(u32 frame) const;
    image_id image(u32 frame) const;

private:
    u32 image_count() const { return shown_.source->images.size(); }
    u32 group_frame(image_id id, bool is_app) const;

    const report& shown_;
    bool is_flat_;
    id_vector<symbol_id, u32> frames_;
    id_vector<class_id, std::vector<const stack_sample*>> samples_;
};

} // namespace opsift
