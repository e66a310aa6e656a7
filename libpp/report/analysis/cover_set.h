// The fewest symbols that make up a given share of an event.
#pragma once

#include "libpp/report/report.h"

#include <optional>

namespace opsift {

// A percentage, kept as its digits so that nothing is ever rounded.
class exact_share {
public:
    // A decimal above 0 and up to 100, with or without a percent sign.
    static std::optional<exact_share> parse(std::string_view text);

    // The least number that reaches this share of `total`.
    u64 least_part_of(u64 total) const;

    // As it was typed, without the sign.
    const std::string& text() const { return text_; }

private:
    std::string text_;
    std::string digits_; // of the fraction, after "0."; empty for the whole
};

// Fills report::covers, and leaves those rows shown that are in some set and reach the threshold. The rows
// must be in order, and no threshold must have been applied to them yet.
void keep_cover_sets(const exact_share& wanted, double threshold, report& built);

} // namespace opsift
