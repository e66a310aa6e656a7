// What a user may have meant. Each function gives lines for the end of an error, each after a newline.
#pragma once

#include "pp/options/options.h"

namespace opsift {

using known_options = std::span<const option* const>;

// For a word that popt has refused: what does the work of perf's option, or else the nearest of ours.
std::string explain_option(std::string_view word, known_options known);

// For a value of --sort that is perf's.
std::string sort_keys_of_perf(const std::string& text);

// The words that popt takes, but hardly as they were meant: `-symbols`, `--tree callers`.
std::string misread_options(const word_list& typed, known_options known);

// The same for other words, after a run has failed: `-i perf.data`, `pid:7`.
std::string misplaced_words(const request& given);

} // namespace opsift
