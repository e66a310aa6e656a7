#include "libpp/report/exact_share.h"

#include "libutil++/strings.h"

namespace opsift {

std::optional<exact_share> exact_share::parse(std::string_view text) {
    text.remove_suffix(text.ends_with('%') ? 1 : 0);
    std::string_view fraction = text;
    const std::string_view integer = take_until(fraction, '.');
    const std::optional<u64> percent = integer.empty() ? 0 : parse_number(integer);
    const bool has_fraction = fraction.find_first_not_of('0') != std::string_view::npos;
    if (!percent || fraction.find_first_not_of("0123456789") != std::string_view::npos ||
        *percent > (has_fraction ? 99 : 100) || (*percent == 0 && !has_fraction))
        return std::nullopt;
    exact_share share;
    share.text_ = text;
    if (*percent != 100)
        share.digits_ = std::to_string(100 + *percent).substr(1).append(fraction);
    return share;
}

// Long multiplication from the last digit, in steps that cannot overflow.
u64 exact_share::least_part_of(u64 total) const {
    if (digits_.empty())
        return total;
    u64 part = 0;
    bool has_remainder = false;
    for (size_t at = digits_.size(); at-- > 0;) {
        const auto digit = static_cast<u64>(digits_[at] - '0');
        const u64 units = part % 10 + digit * (total % 10);
        has_remainder |= units % 10 != 0;
        part = part / 10 + digit * (total / 10) + units / 10;
    }
    return part + (has_remainder ? 1 : 0);
}

} // namespace opsift
