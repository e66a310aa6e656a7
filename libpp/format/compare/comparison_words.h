// What every format that people read says about a comparison.
#pragma once

#include "libpp/compare/comparison.h"
#include "libutil++/strings.h"

#include <string>
#include <vector>

namespace opsift {

// "5 runs"
std::string count_of(size_t count, std::string_view noun);

// "2 runs (a.data, b.data)"
std::string describe_runs(std::span<const std::string> names);

// Three significant digits or more, so never 0 for what is not: "40.1 ms", "1.25 MiB", "12345", "3.20G".
std::string amount_text(double amount, std::string_view unit);
std::string signed_amount_text(double amount, std::string_view unit);

// What the figures are, and then the caveats. `quote` makes text of a name from a profile.
std::vector<std::string> method_notes(const comparison& compared,
                                      std::string (*quote)(std::string_view) = on_one_line);

// What a reader must not miss: a change in the elapsed time, and how little is known of the noise.
std::vector<std::string> caveats(const comparison& compared);

// "2 slower, 1 new, 14 same", without the total.
std::string verdict_counts(const compared_event& counted);

// Whether the gate was passed; empty if there is none.
std::string gate_sentence(const comparison& compared);

// What a row is called besides its image: its symbol, or with --by the values of the keys. And its heading.
std::string row_label(const comparison& compared, u32 symbol);
std::string label_heading(const comparison& compared);

} // namespace opsift
