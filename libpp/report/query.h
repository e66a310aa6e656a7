// A question to a named profile: which samples, in which classes, and which parts of a report.
#pragma once

#include "libpp/arrange/arrange_profiles.h"
#include "libpp/model/symbols.h"
#include "libpp/report/exact_share.h"
#include "libpp/report/group_query.h"
#include "libpp/report/parts.h"

#include <optional>
#include <string>
#include <vector>

namespace opsift {

// POSIX extended regular expressions, as match_symbols() seeks them. Any one of a list may match.
struct stack_filters {
    std::vector<std::string> focus;   // keeps the samples that have such a frame
    std::vector<std::string> ignore;  // drops them
    std::vector<std::string> hide;    // removes the frames
    std::vector<std::string> show;    // removes all others
    bool collapses_recursion = false; // of the frames that are left, a run of one function is one

    bool any() const {
        return !focus.empty() || !ignore.empty() || !hide.empty() || !show.empty() || collapses_recursion;
    }
};

enum class order_key { sample, image, app, symbol, debug, vma };

// The key of --by that an order goes by, if there is one.
inline std::optional<group_key> group_key_of(order_key key) {
    switch (key) {
    case order_key::image:
        return group_key::image;
    case order_key::app:
        return group_key::app;
    case order_key::symbol:
        return group_key::symbol;
    case order_key::debug:
        return group_key::file;
    default:
        return std::nullopt;
    }
}

struct order_options {
    std::vector<order_key> keys; // those that are left out follow, in the order above
    bool is_reversed = false;
    bool long_filenames = false;
    bool is_nested = false; // rows go by app and image first, so that each is one stretch of a tree
};

struct query {
    part_set parts;
    stack_filters filters;
    std::vector<std::string> included_symbols;
    std::vector<std::string> excluded_symbols;
    bool excludes_dependent = false;
    arrange_options arranging;
    weighting weight = weighting::automatic;
    demangling demangle = demangling::normal;
    double threshold = 0; // in percent
    std::optional<exact_share> cover;
    std::vector<std::string> ratios; // each as A/B
    order_options order;
    workers pool;
    group_query by; // set by grouped_by()

    bool needs_names() const { return parts.has(report_part::symbols) || filters.any(); }
    bool needs_callers() const { return parts.need_callers() || filters.any(); }
};

} // namespace opsift
