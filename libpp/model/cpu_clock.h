// Which of a profile's samples stand for the time that threads ran, and for how much of it.
#pragma once

#include "libpp/model/profile.h"

#include <map>
#include <span>

namespace opsift {

// In each input it goes by one clock, or else by cycles, of which a CPU of two kinds has two events.
class cpu_clock {
public:
    // Among the events that those slices have.
    cpu_clock(const profile& samples, std::span<const slice> slices);
    // Among all events of a profile with one input.
    explicit cpu_clock(const profile& samples);

    bool goes_by(const slice_key& key) const { return rates_.contains({key.input, key.event}); }

    // Whether its samples say how long they took, as cycles at a fixed period do not. The idle task takes
    // none.
    bool counts(const slice_key& key) const {
        return key.tid != 0 && goes_by(key) && rates_.at({key.input, key.event}).is_known();
    }

    double nanoseconds(const slice_key& key, const cost& value) const;

private:
    struct rate {
        bool is_period = false;
        u64 hertz = 0;

        bool is_known() const { return is_period || hertz != 0; }
    };

    void choose(const profile& samples, input_id source, std::span<const event_id> events);

    std::map<std::pair<input_id, event_id>, rate> rates_;
};

} // namespace opsift
