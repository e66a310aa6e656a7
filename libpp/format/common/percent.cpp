// A report has millions of these, and printf would take most of its time. The digits are found by scaling;
// only a value so near a tie that the scaling's own rounding could decide it goes the slow, exact way.
#include "libpp/format/common/percent.h"

#include "libutil++/formatting.h"

#include <array>
#include <cmath>
#include <optional>

namespace opsift {
namespace {

constexpr double smallest_fixed = 0.001;

std::optional<u32> round_safely(double scaled) {
    const auto whole = static_cast<u32>(scaled);
    const double rest = scaled - whole;
    if (std::abs(rest - 0.5) < 1e-6)
        return std::nullopt;
    return whole + (rest > 0.5 ? 1 : 0);
}

char digit(u32 value) {
    return static_cast<char>('0' + value % 10);
}

bool write_fixed(text_buffer& text, double percent) {
    const std::optional<u32> units = percent < 99.9999 ? round_safely(percent * 1e4) : std::nullopt;
    if (!units)
        return false;
    const u32 value = *units;
    const std::array bytes{value >= 100000 ? digit(value / 100000) : ' ',
                           digit(value / 10000),
                           '.',
                           digit(value / 1000),
                           digit(value / 100),
                           digit(value / 10),
                           digit(value)};
    text << std::string_view(bytes.data(), bytes.size());
    return true;
}

bool write_exponent(text_buffer& text, double percent) {
    constexpr std::array scales{1e5, 1e6, 1e7, 1e8, 1e9, 1e10};
    for (u32 step = 0; step < scales.size(); ++step) {
        const double scaled = percent * scales[step];
        if (scaled < 10)
            continue;
        const std::optional<u32> tenths = round_safely(scaled);
        if (!tenths || *tenths > 99)
            return false;
        const std::array bytes{digit(*tenths / 10), '.', digit(*tenths), 'e', '-', '0', digit(step + 4)};
        text << std::string_view(bytes.data(), bytes.size());
        return true;
    }
    return false;
}

} // namespace

void write_percent(text_buffer& text, double percent) {
    if (percent == 0) {
        text << "      0";
    } else if (percent == 100) {
        text << "100.000";
    } else if (percent <= smallest_fixed) {
        if (!write_exponent(text, percent))
            text << fmt::format("{:7.1e}", percent);
    } else if (!write_fixed(text, percent)) {
        const std::string whole = fmt::format("{:7.4f}", percent);
        text << std::string_view(whole).substr(0, whole.size() - (whole.starts_with("100.") ? 1 : 0));
    }
}

void write_signed_percent(text_buffer& text, double percent) {
    if (percent == 0)
        write_percent(text, 0);
    else if (std::abs(percent) <= smallest_fixed)
        text << fmt::format("{:+7.1e}", percent);
    else
        text << fmt::format("{:+7.4f}", percent);
}

} // namespace opsift
