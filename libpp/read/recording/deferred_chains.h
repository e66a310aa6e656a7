// Joins the halves of call chains. A kernel can put off the user half until the task leaves the kernel: the
// sample then ends in a cookie, and a later record with that cookie has the rest.
#pragma once

#include "libpp/read/recording/sample_counter.h"
#include "libutil++/hash.h"

#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace opsift::perf {

inline bool is_deferred(std::span<const u64> chain) {
    return chain.size() >= 2 && chain[chain.size() - 2] == deferred_marker;
}

class deferred_chains {
public:
    // For the one thread that scans. `block` is the number of the record's block.
    void add_user_half(u64 cookie, std::vector<u64> addresses, u64 block);

    // For any thread. Counts a sample whose chain is_deferred(), or keeps it for later.
    void count(const sample& taken, sample_counter& counter);

    // While no other thread calls: takes up the halves that were added, counts the samples that waited for
    // them, and forgets those that lie far before `next_block`, which is the next to be counted.
    void settle(u64 next_block, sample_counter& counter);

    // Counts the samples that still wait, with the half that they have.
    void finish(sample_counter& counter);

private:
    struct user_half {
        u64 cookie = 0;
        u64 block = 0;
        std::vector<u64> addresses;
    };
    struct waiting_sample {
        sample taken;
        std::vector<u64> chain;
        user_state user; // without its views
        std::string registers;

        void count(std::span<const u64> user_half, sample_counter& counter) const;
    };

    std::vector<user_half> added_;
    std::deque<user_half> halves_;
    hash_map<u64, const user_half*> by_cookie_;
    std::mutex mutex_;
    std::multimap<u64, waiting_sample> waiting_;
};

} // namespace opsift::perf
