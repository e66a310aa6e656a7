// Weights with fractions are kept as integers, in units of a power of ten: see event::decimals.
#pragma once

#include "libpp/model/profile.h"

#include <absl/numeric/int128.h>

#include <optional>
#include <string_view>

namespace opsift {

// A weight in units of 10^-18, so that fractions add up without rounding.
using exact_weight = absl::uint128;
inline constexpr u8 exact_decimals = 18;

// "2", "0.4", "6.", ".5" or "2.5e-07". Nothing if it is no such number, or its whole part is past 64 bits.
std::optional<exact_weight> parse_weight(std::string_view word);

exact_weight exact(u64 weight, u8 decimals);

// The fewest decimals that lose nothing of it.
u8 decimals_in(exact_weight weight);

// As many of the `wanted` decimals as leave a total with at most 15 digits, which a double still holds.
u8 decimals_for(exact_weight total, u8 wanted);

// Halves round up.
u64 rounded(exact_weight weight, u8 decimals);

// Changes the unit of all events of this name, and their costs with it.
void set_decimals(profile& samples, std::string_view event_name, u8 decimals);

// Gives events of one name the same unit in both, so that the two can be added.
void match_decimals(profile& one, profile& other);

} // namespace opsift
