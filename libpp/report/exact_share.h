// A percentage, kept as its digits so that nothing is ever rounded.
#pragma once

#include "libutil++/ids.h"

#include <optional>
#include <string>
#include <string_view>

namespace opsift {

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

} // namespace opsift
