// All the bytes of a file of which little may be looked at, and only once. A large one is mapped, so that
// only the pages that are touched cost anything; if it then shrinks, reading them raises SIGBUS.
#pragma once

#include "libutil++/files/file.h"

#include <memory>

namespace opsift {

// The bytes stay where they are when it is moved. It holds no descriptor.
class whole_file {
public:
    explicit whole_file(const regular_file& file);
    explicit whole_file(std::string bytes);

    std::string_view bytes() const { return bytes_; }

    // Says that a part of bytes() is not needed soon, so that it stops counting as our memory.
    void release(std::string_view part) const;

private:
    std::shared_ptr<void> owner_;
    std::string_view bytes_;
    bool is_mapped_ = false;
};

} // namespace opsift
