// Waits are measured, not sampled, so in a comparison they must not count as samples, which have noise.
#pragma once

#include "libpp/model/profile.h"

#include <algorithm>
#include <utility>

namespace opsift {

// Leaves the events of time with their periods, and with only their CPU samples counted.
inline void uncount_waits(profile& samples) {
    for (slice& part : samples.slices) {
        const event& counted = samples.events[part.key.event];
        if (!counted.made_as || samples.images[part.key.image].kind != image_kind::wait)
            continue;
        u64 waits = 0;
        for (cell& entry : part.cells)
            waits += std::exchange(entry.value.samples, 0);
        for (event_facts& facts : samples.inputs[part.key.input].events)
            if (facts.name == counted.name)
                facts.samples -= std::min(facts.samples, waits);
    }
}

} // namespace opsift
