#include "libutil++/string_pool.h"

#include <algorithm>

namespace opsift {

std::string_view string_pool::keep(std::string_view text) {
    const size_t needed = text.size() + 1;
    if (blocks_.empty() || block_size_ - used_ < needed) {
        block_size_ = std::max(needed, std::clamp(2 * block_size_, size_t{4} << 10, size_t{64} << 10));
        blocks_.push_back(std::make_unique_for_overwrite<char[]>(block_size_));
        used_ = 0;
    }
    char* copy = blocks_.back().get() + used_;
    *std::copy_n(text.data(), text.size(), copy) = '\0';
    used_ += needed;
    return {copy, text.size()};
}

} // namespace opsift
