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

struct breakdown_line {
    std::string_view name;
    cost value;
    bool is_tier = false;
};

// A line for each kind, and after that of JIT code one for each tier that it has, unless none is marked.
// Of the rows that are shown, so the report must have symbols and no threshold.
id_vector<measure_id, std::vector<breakdown_line>> break_down(const report& built);

} // namespace opsift
