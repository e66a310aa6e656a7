// Owns many small strings. Views of them stay valid until the pool is destroyed, even if it is moved.
#pragma once

#include "libutil++/ids.h"

#include <memory>
#include <string_view>
#include <vector>

namespace opsift {

class string_pool {
public:
    // The copy is followed by a NUL, so its data() can be passed to C.
    std::string_view keep(std::string_view text);

private:
    std::vector<std::unique_ptr<char[]>> blocks_;
    size_t block_size_ = 0; // of the last block
    size_t used_ = 0;
};

} // namespace opsift
