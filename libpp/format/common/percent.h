// Percentages as OProfile prints them.
#pragma once

#include "libutil++/text_buffer.h"

namespace opsift {

// Seven bytes for a value up to 100: "      0", " 9.0625", "100.000", "5.0e-08".
void write_percent(text_buffer& text, double percent);

// The same with a sign, unless it is 0.
void write_signed_percent(text_buffer& text, double percent);

} // namespace opsift
