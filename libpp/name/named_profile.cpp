#include "libpp/name/named_profile.h"

#include "libpp/name/given_places.h"

#include <algorithm>

namespace opsift {

stack_id named_samples::add_frame(const named_frame& entry) {
    own_->frames.push_back(entry.at);
    frames = own_->frames;
    frame_lines_.add(entry.line);
    return of_frames.add(entry.symbol);
}

void named_samples::add_slices(const slice& like, std::span<named_cell> leaves) {
    const auto image_of = [](const named_cell& entry) { return entry.leaf.at.image; };
    if (!std::ranges::is_sorted(leaves, {}, image_of))
        std::ranges::sort(leaves, {}, image_of);
    for (auto first = leaves.begin(), last = first; first != leaves.end(); first = last) {
        last = std::ranges::upper_bound(first, leaves.end(), image_of(*first), {}, image_of);
        slice& added = own_->slices.emplace_back(slice{like.key, like.counter});
        added.key.image = image_of(*first);
        added.cells.reserve(static_cast<size_t>(last - first));
        for (const auto& [leaf, value, when] : std::span(first, last)) {
            added.cells.push_back({leaf.at.offset, value, leaf.at.parent, when});
            of_cells.push_back(leaf.symbol);
            cell_lines_.push_back(leaf.line);
        }
        first_cells.push_back(of_cells.size());
    }
    slices = own_->slices;
}

void named_samples::drop_unused_frames() {
    const id_vector<stack_id, u8> is_used = find_used_frames(slices, frames);
    for (const stack_id id : is_used.ids())
        of_frames[id] = is_used[id] != 0 ? of_frames[id] : no<symbol_id>;
}

source_line named_profile::line_of(line_id id) const {
    if (id == no<line_id>)
        return {};
    const size_t given = source->names.size();
    return index_of(id) < given ? given_line(*source, source->names[index_of(id)])
                                : inlined_lines[index_of(id) - given];
}

} // namespace opsift
