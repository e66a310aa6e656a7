// The source lines in which symbols spend the most.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

struct hot_line {
    symbol_id symbol{};
    std::string_view file;
    u32 line = 0;
    u64 weight = 0;
};

// The hottest lines of each symbol in the given classes, by falling weight.
std::vector<hot_line> find_hot_lines(const report& shown, std::span<const class_id> classes);

} // namespace opsift
