// How each event divides among the kinds of code, and JIT code among the tiers of its compilers.
#pragma once

#include "libpp/report/analysis/code_kind.h"
#include "libpp/report/report.h"

namespace opsift {

enum class jit_tier : u8 { optimized, baseline, interpreted, stubs, unmarked };

// As reports print them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 5> jit_tier_names = {"optimized", "baseline", "interpreted",
                                                                   "stubs", "unmarked"};

// By the marks that V8, HotSpot and QEMU put in their symbols.
jit_tier tier_of(std::string_view symbol);

struct event_breakdown {
    std::array<cost, code_kind_names.size()> kinds{};
    std::array<cost, jit_tier_names.size()> tiers{};
};

// Of the rows that are shown, so the report must have symbols and no threshold.
id_vector<measure_id, event_breakdown> break_down(const report& built);

} // namespace opsift
