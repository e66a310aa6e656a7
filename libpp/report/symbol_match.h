// Which symbols the patterns of an option mean.
#pragma once

#include "libpp/name/symbol_list.h"
#include "libpp/report/query.h"

namespace opsift {

// 1 for each symbol in whose printed or compact name one of the patterns is found. Code without a name is
// also (no symbols). The names must be filled in, as `asked` has them. Throws, naming `option`, if a pattern
// is none.
id_vector<symbol_id, u8> match_symbols(const profile& samples, const id_vector<symbol_id, symbol>& symbols,
                                       const symbol_finder& files, const query& asked,
                                       std::string_view option, std::span<const std::string> patterns);

// Says that an option's name or pattern matches none of the symbols, and lists the nearest names.
std::string matches_nothing(const profile& samples, const id_vector<symbol_id, symbol>& symbols,
                            const symbol_finder& files, std::string_view option, std::string_view word,
                            bool is_pattern);

} // namespace opsift
