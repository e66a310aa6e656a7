// Compression lets a small file describe a vast profile, so what a reader keeps is limited by the size of its
// input as stored. The limit counts entries: frames, places, sums, mappings, and each 64 bytes of a name.
#pragma once

#include "libutil++/files/input_stream.h"

#include <optional>
#include <string>
#include <string_view>

namespace opsift {

inline constexpr size_t deepest_stack = size_t{1} << 23;

// Why a stack of more frames than that is refused.
std::string too_deep_reason();

constexpr u64 entries_in(std::string_view name) {
    return 1 + name.size() / 64;
}

// A pipe has no `stored_size`.
u64 entries_allowed(std::optional<u64> stored_size);

class size_limit {
public:
    size_limit(std::string input_name, u64 most_entries)
        : input_name_(std::move(input_name)), most_entries_(most_entries) {}
    explicit size_limit(const input_stream& source)
        : size_limit(source.name(), entries_allowed(source.stored_size())) {}

    const std::string& input_name() const { return input_name_; }
    u64 most_entries() const { return most_entries_; }

    // Throws, naming the input and the limit, if there are more.
    void check(u64 entries) const;

private:
    std::string input_name_;
    u64 most_entries_;
};

} // namespace opsift
