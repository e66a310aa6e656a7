// What the user chose about a report's content.
#pragma once

#include "libpp/report/analysis/cover_set.h"
#include "libpp/report/report.h"

namespace opsift {

enum class order_key { sample, image, app, symbol, debug, vma };

struct order_options {
    std::vector<order_key> keys; // those that are left out follow, in the order above
    bool is_reversed = false;
    bool long_filenames = false;
};

struct report_options {
    report_needs needs;
    weighting weight = weighting::automatic;
    demangling demangle = demangling::normal;
    double threshold = 0; // in percent
    std::optional<exact_share> cover;
    std::vector<std::string> included_symbols;
    std::vector<std::string> excluded_symbols;
    bool excludes_dependent = false;
    order_options order;
    workers pool;
};

} // namespace opsift
