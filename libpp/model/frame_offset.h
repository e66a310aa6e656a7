// Where a frame is looked up.
#pragma once

#include "libpp/model/profile.h"

namespace opsift {

// The offset that stands for a frame. A return address may lie past the end of the function that called.
inline u64 offset_to_name(const profile& samples, const frame& entry) {
    const bool steps_back = entry.is_return_address && entry.offset != 0 &&
                            samples.images[entry.image].offsets != addressing::named;
    return entry.offset - (steps_back ? 1 : 0);
}

} // namespace opsift
