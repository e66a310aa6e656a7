#include "libpp/format/common/amount.h"

#include "libutil++/formatting.h"

#include <algorithm>

namespace opsift {

std::string amount_string(u64 amount, u8 decimals) {
    std::string text = fmt::format("{:0{}}", amount, decimals + 1);
    text.insert(text.size() - decimals, 1, '.');
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.')
        text.pop_back();
    return text;
}

std::string milliseconds(u64 nanoseconds) {
    return fmt::format("{:.1f}", static_cast<double>(nanoseconds) / 1e6);
}

std::string cost_string(const measure& summed, const cost& value) {
    text_buffer text;
    write_cost(text, summed, value);
    return std::string(text.view());
}

std::string_view weight_title(const measure& summed) {
    return summed.by_period && !shows_time(summed) ? "period" : cost_title(summed);
}

std::string weight_string(const measure& summed, u64 weight) {
    return shows_time(summed) ? milliseconds(weight) : amount_string(weight, summed.counted.decimals);
}

size_t weight_width(const measure& summed, u64 total) {
    const size_t width = shows_time(summed)
                             ? milliseconds(total).size()
                             : std::to_string(total).size() + (summed.counted.decimals == 0 ? 0 : 2);
    return std::max<size_t>(width, 7);
}

} // namespace opsift
