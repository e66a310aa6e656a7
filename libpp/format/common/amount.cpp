#include "libpp/format/common/amount.h"

#include <fmt/core.h>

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

} // namespace opsift
