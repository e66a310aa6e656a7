#include "libpp/read/recording/process/address_map.h"

#include <absl/hash/hash.h>

#include <algorithm>

namespace opsift::perf {
namespace {

// The hash is seeded anew for each run, so no input can make a tree deep.
size_t priority(u64 address) {
    return absl::Hash<std::pair<u64, u64>>()({address, address});
}

} // namespace

map_range address_map::find(map_version version, u64 address) const {
    map_range found;
    for (u32 at = index_of(version); at != 0;) {
        const node& here = nodes_[at];
        if (here.address <= address) {
            found.start = here.address;
            found.content = here.content;
            at = here.right;
        } else {
            found.end = here.address;
            at = here.left;
        }
    }
    return found;
}

map_version address_map::assign(map_version version, u64 start, u64 length, const map_content& content) {
    const u64 end = start + std::min(length, ~start);
    // JIT compilers flip the protection of their code all the time, which changes nothing here.
    const map_range old = find(version, start);
    if (start == end || (old.content == content && old.end >= end))
        return version;

    const map_range after = find(version, end);
    const auto [below, rest] = split(index_of(version), start);
    u32 above = split(rest, end).second;
    if (after.start != end)
        above = join(add({end, after.content}), above);
    const u32 with_new = join(below, add({start, content}));
    return static_cast<map_version>(join(with_new, above));
}

u32 address_map::add(const node& entry) {
    nodes_.push_back(entry);
    return static_cast<u32>(nodes_.size() - 1);
}

u32 address_map::writable(u32 index) {
    return index < kept_ ? add(node(nodes_[index])) : index;
}

std::pair<u32, u32> address_map::split(u32 tree, u64 address) {
    if (tree == 0)
        return {0, 0};
    tree = writable(tree);
    if (nodes_[tree].address < address) {
        const auto [low, high] = split(nodes_[tree].right, address);
        nodes_[tree].right = low;
        return {tree, high};
    }
    const auto [low, high] = split(nodes_[tree].left, address);
    nodes_[tree].left = high;
    return {low, tree};
}

u32 address_map::join(u32 low, u32 high) {
    if (low == 0 || high == 0)
        return low + high;
    if (priority(nodes_[low].address) > priority(nodes_[high].address)) {
        low = writable(low);
        const u32 right = join(nodes_[low].right, high);
        nodes_[low].right = right;
        return low;
    }
    high = writable(high);
    const u32 left = join(low, nodes_[high].left);
    nodes_[high].left = left;
    return high;
}

} // namespace opsift::perf
