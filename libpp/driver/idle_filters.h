// The names and patterns of symbol filters that match nothing, which is mostly a slip of the hand.
#pragma once

#include "libpp/driver/request.h"
#include "libpp/report/report.h"

#include <map>

namespace opsift {

// For each, spelt as an option, a message with the nearest names. `asked` is what `built` answers.
std::map<std::string, std::string> find_idle_filters(const request& given, const query& asked,
                                                     const report& built, const symbol_finder& files);

} // namespace opsift
