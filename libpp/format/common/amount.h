// Costs as they are printed: those of an input with fractional weights have a decimal point.
#pragma once

#include "libpp/arrange/measure.h"
#include "libutil++/text_buffer.h"

#include <string>

namespace opsift {

// `amount` is in units of 10^-decimals. No zeros end its fraction.
std::string amount_string(u64 amount, u8 decimals);

inline void write_amount(text_buffer& text, u64 amount, u8 decimals) {
    if (decimals == 0) [[likely]]
        text.decimal(amount);
    else
        text << amount_string(amount, decimals);
}

inline constexpr u8 decimals_of_seconds = 9;

// To the nanosecond, so that --time takes it back.
inline std::string seconds(u64 nanoseconds) {
    return amount_string(nanoseconds, decimals_of_seconds);
}

// With one decimal.
std::string milliseconds(u64 nanoseconds);

// What text shows of a cost: its samples, but for an event of time its length, as a wait counts as one sample
// however long it is.
inline bool shows_time(const measure& summed) {
    return summed.counted.made_as && summed.by_period;
}

inline std::string_view cost_title(const measure& summed) {
    return shows_time(summed) ? "ms" : "samples";
}

inline void write_cost(text_buffer& text, const measure& summed, const cost& value) {
    if (shows_time(summed)) [[unlikely]]
        text << milliseconds(value.period);
    else
        write_amount(text, value.samples, summed.counted.decimals);
}

std::string cost_string(const measure& summed, const cost& value);

// The same for text that shows the weight, which is the period where shares go by that.
std::string_view weight_title(const measure& summed);
std::string weight_string(const measure& summed, u64 weight);
// Of a column with its title and parts of that total.
size_t weight_width(const measure& summed, u64 total);

} // namespace opsift
