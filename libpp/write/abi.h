// The `abi` file of a session: the sizes, offsets and byte order with which a machine writes sample files.
#pragma once

#include "libutil++/ids.h"

#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opsift {

class machine_abi {
public:
    // As operf writes on a machine that aligns 64-bit values to `alignment` bytes: 8, or 4 on i386.
    machine_abi(std::endian order, u32 alignment);
    static machine_abi native();

    // Pairs of a key and a decimal number, between white space. `name` is for messages.
    machine_abi(std::string_view text, std::string name);

    std::optional<u32> find(std::string_view key) const;
    // Throws if the key is missing.
    u32 operator[](std::string_view key) const;
    std::endian order() const;

    std::string text() const;
    const std::string& name() const { return name_; }

    // The same keys with the same values, in any order.
    bool operator==(const machine_abi& other) const;

private:
    std::string name_;
    std::vector<std::pair<std::string, u32>> values_;
};

} // namespace opsift
