// Which frames are looked up, and where.
#pragma once

#include "libpp/model/profile.h"

#include <span>

namespace opsift {

// The offset that stands for a frame. A return address may lie past the end of the function that called.
inline u64 offset_to_name(const profile& samples, const frame& entry) {
    const bool steps_back = entry.is_return_address && entry.offset != 0 &&
                            samples.images[entry.image].offsets != addressing::named;
    return entry.offset - (steps_back ? 1 : 0);
}

// For each frame, whether a cell of `slices` leads to it.
inline id_vector<stack_id, u8> find_used_frames(std::span<const slice> slices,
                                                std::span<const frame> frames) {
    id_vector<stack_id, u8> is_used(frames.size());
    for (const slice& part : frames.empty() ? slices.first(0) : slices)
        for (const cell& entry : part.cells)
            if (entry.callers != no<stack_id>)
                is_used[entry.callers] = 1;
    for (size_t index = frames.size(); index-- > 0;)
        if (is_used[static_cast<stack_id>(index)] != 0 && frames[index].parent != no<stack_id>)
            is_used[frames[index].parent] = 1;
    return is_used;
}

} // namespace opsift
