#include "libpp/report/stacks/stack_frames.h"

#include "libpp/name/frame_name.h"

#include <algorithm>

namespace opsift {

stack_frames::stack_frames(const report& shown)
    : shown_(shown), is_flat_(!shown.stacks->has_callers()), samples_(shown.classes.size()) {
    for (const symbol_id id : shown.symbols.ids())
        frames_.add(index_of(id));
    for (const stack_sample& sample : shown.stacks->samples)
        samples_[sample.of].push_back(&sample);
}

call_tree stack_frames::tree_of(std::span<const class_id> classes) const {
    std::vector<weighted_stack> stacks;
    for (const class_id of : classes)
        for (const stack_sample* sample : samples_[of]) {
            const image_id leaf_image = shown_.symbols[shown_.stacks->nodes[sample->stack].symbol].image;
            stacks.push_back(
                {{group_frame(sample->app, true), is_flat_ ? group_frame(leaf_image, false) : no_frame},
                 sample->stack,
                 {shown_.weight(of, sample->value)}});
        }
    return merge_stacks(shown_.stacks->nodes, frames_, stacks);
}

u32 stack_frames::group_frame(image_id id, bool is_app) const {
    if (shown_.image_of(id).name == unknown_image)
        return no_frame;
    return symbol_count() + (is_app ? 0 : image_count()) + index_of(id);
}

image_id stack_frames::image(u32 frame) const {
    return frame < symbol_count() ? shown_.symbols[symbol_id{frame}].image
                                  : image_id{(frame - symbol_count()) % image_count()};
}

std::string stack_frames::name(u32 frame) const {
    if (frame < symbol_count())
        return frame_name(shown_, symbol_id{frame});
    return std::string(program_name(shown_.image_of(image(frame)).name));
}

} // namespace opsift
