// Adds up the branch records of perf record -b. One thread a table.
#pragma once

#include "libpp/read/recording/process/sums.h"

namespace opsift::perf {

struct branch {
    u64 from = 0;
    u64 to = 0;
    bool is_mispredicted = false;
};

// The last branches that were taken before a sample, newest first.
struct branch_stack {
    std::span<const branch> taken;
    bool is_whole = false; // no kind of branch is left out, so the code between two ran straight through
};

struct counted_edge {
    const bucket* target = nullptr; // its site is that of `to`
    u64 from = 0;
    u64 to = 0;
    site_id from_site{};
    edge_kind kind{};

    bool operator==(const counted_edge&) const = default;

    struct hash {
        size_t operator()(const counted_edge& key) const {
            return hash_bytes()(std::array<u64, 4>{reinterpret_cast<std::uintptr_t>(key.target), key.from,
                                                   key.to, pair_key(key.from_site, key.kind)});
        }
    };
};

using branch_sums = hash_map<counted_edge, cost, counted_edge::hash>;

} // namespace opsift::perf
