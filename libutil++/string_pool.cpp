#include "libutil++/string_pool.h"

#include <algorithm>
#include <iterator>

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

void string_pool::adopt(string_pool&& other) {
    if (other.blocks_.empty())
        return;
    std::ranges::move(other.blocks_, std::back_inserter(blocks_));
    block_size_ = other.block_size_;
    used_ = other.used_;
    other.blocks_.clear();
}

} // namespace opsift
