// What an archive remembers of the input that an excerpt was made from. With it, a report on the excerpt has
// the header, the weights and the clock of the same report on the input.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/read/found_inputs.h"

#include <optional>
#include <string>
#include <vector>

namespace opsift {

struct whole_input {
    struct event_total {
        event_facts facts;
        bool period_varies = false;
        bool has_periods = true;
        u8 decimals = 0;
    };

    u64 duration_ns = 0;
    u64 delay_ns = 0;                 // from its first sample to the excerpt's
    std::optional<u64> length_ns;     // from its first sample to its last record; 0.1.0 did not write it
    std::vector<std::string> filters; // the words that selected the excerpt
    std::vector<event_total> events;
};

// Of one of the profile's inputs.
whole_input describe_whole(const profile& samples, const input& source);

// Its place in an archive, by that of the excerpt.
std::string place_of_whole(std::string_view excerpt);

std::string encode(const whole_input& whole);

// Nothing unless the input is an excerpt in an archive. Throws if the file is damaged.
std::optional<whole_input> find_whole(const found_input& place);

// The same stretch of time, by the excerpt's clock.
time_window window_in_excerpt(time_window window, const whole_input& whole);

// For the profile that a reader made of the excerpt.
void restore(const whole_input& whole, profile& excerpt);

} // namespace opsift
