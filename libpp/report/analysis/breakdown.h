// Whose code a sample was in: the program's, a library's, the kernel's, or code generated at run time. How
// each event divides among those kinds, and JIT code among the tiers of its compilers.
#pragma once

#include "libpp/report/report.h"

#include <array>

namespace opsift {

enum class code_kind : u8 { application, libraries, kernel, jit, other, waits };

// As reports print them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 6> code_kind_names = {"application", "libraries", "kernel",
                                                                    "JIT",         "other",     "waits"};

// `raw_name` is that of the symbol, or no_symbols: anonymous memory is JIT code only where a map names it.
code_kind kind_of(const image& place, std::string_view raw_name);

// As reports print them, in the order of jit_tier.
inline constexpr std::array<std::string_view, 5> jit_tier_names = {"optimized", "baseline", "interpreted",
                                                                   "stubs", "unmarked"};

// By the marks that V8, HotSpot and QEMU put in their symbols.
jit_tier tier_of(std::string_view symbol);

struct breakdown_line {
    std::string_view name;
    cost value;
    bool is_tier = false;
};

// A line for each kind, for waits only if there are any, and after that of JIT code one for each tier that it
// has, unless none is marked. Of the rows that are shown, so the report must have symbols and no threshold.
id_vector<measure_id, std::vector<breakdown_line>> break_down(const report& built);

} // namespace opsift
