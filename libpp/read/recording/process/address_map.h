// Maps from addresses to what lies there, with all their earlier versions. A change shares most of its nodes
// with the version that it came from, so a fork copies nothing, and samples can be placed in any order.
//
// Each version is a treap of the addresses at which the content changes.
#pragma once

#include "libutil++/ids.h"

#include <utility>
#include <vector>

namespace opsift::perf {

enum class map_version : u32 { empty };

// What lies at a range of addresses. It stays true of any part of that range.
struct map_content {
    static constexpr u32 nothing = ~u32{0};

    u64 shift = 0; // an address plus this is the offset in the object
    u32 object = nothing;
    u32 kind = 0; // the user's

    bool is_mapped() const { return object != nothing; }
    bool operator==(const map_content&) const = default;
};

struct map_range {
    u64 start = 0;
    u64 end = ~u64{0};
    map_content content;
};

class address_map {
public:
    // The range, or the gap, that holds `address`. Any thread may call it while nothing is assigned.
    map_range find(map_version version, u64 address) const;

    // Replaces whatever `length` bytes from `start` overlap. `version` is spoilt unless keep_versions() was
    // called since it was made.
    map_version assign(map_version version, u64 start, u64 length, const map_content& content);

    void keep_versions() { kept_ = static_cast<u32>(nodes_.size()); }

private:
    struct node {
        u64 address = 0;
        map_content content; // up to the next node's address
        u32 left = 0;
        u32 right = 0;
    };

    u32 add(const node& entry);
    u32 writable(u32 index);
    // The nodes below `address`, and the others.
    std::pair<u32, u32> split(u32 tree, u64 address);
    u32 join(u32 low, u32 high);

    std::vector<node> nodes_{1}; // 0 is the empty tree
    u32 kept_ = 1;               // nodes below this are shared
};

} // namespace opsift::perf
