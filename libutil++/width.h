// How much of a terminal's line a text takes. It is read as UTF-8, whatever the locale.
#pragma once

#include <string>
#include <string_view>

namespace opsift {

// In columns. A byte that is no UTF-8 takes one, a tab reaches to its stop, and our own colours take none.
size_t width_of(std::string_view line);

// At most `width` columns, with "…" for what is left out of the middle. It never splits a character.
std::string cut_middle(std::string_view text, size_t width);

} // namespace opsift
