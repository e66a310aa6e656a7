// Costs as they are printed: those of an input with fractional weights have a decimal point.
#pragma once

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

} // namespace opsift
