// The tables that all threads add samples to. There is one copy, whatever the number of threads, so memory
// follows what is distinct. Threads come with batches, which spreads the cost of a lock and lets the cache
// misses of a batch overlap.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/common/size_limit.h"
#include "libpp/read/recording/process/processes.h"
#include "libutil++/hash.h"

#include <array>
#include <bit>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

namespace opsift::perf {

// The slice_key of a recording that is still being read.
struct bucket_key {
    u32 event = 0;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    comm_id comm{};
    site_id site{};
    site_id app{};
    execution_id executing{}; // stands in for the app while that is not settled
    // Cuts a large image by address, so that threads can share the work and naming stays in the cache.
    u64 region = 0;

    bool operator==(const bucket_key&) const = default;
};

struct bucket;

struct placed_sample {
    bucket* target;
    u64 offset;
    u64 period;
    stack_id callers;
};

// Its cells become a slice as they are.
struct bucket {
    bucket_key key;
    size_t shard = 0; // whose lock guards the rest
    std::vector<cell> cells;
    // Open addressing. A slot is 0, or the upper half of a cell's hash and the cell's index plus one.
    std::vector<u64> slots = std::vector<u64>(2);
};

class cell_table {
public:
    static constexpr size_t shard_count = 64;

    // It stays where it is.
    bucket& bucket_of(const bucket_key& key);

    // The samples' buckets are all of that shard.
    void add(size_t shard, std::span<const placed_sample> batch);

    // Leaves the table empty. The buckets come without their slots.
    std::deque<bucket> take_buckets();

private:
    struct alignas(64) shard_lock {
        std::mutex mutex;
    };

    std::mutex mutex_;
    hash_map<bucket_key, bucket*, hash_bytes> by_key_;
    std::deque<bucket> buckets_;
    std::array<shard_lock, shard_count> shards_;
};

struct caller {
    u64 offset = 0;
    site_id site{};
    bool is_return_address = false;
};

// Stands for a whole stack, so that one that was seen before costs one lookup and not one a frame. With 128
// bits, two stacks that share it are far less likely than an error in the machine's memory.
struct stack_digest {
    u64 first = 0;
    u64 second = 0;

    // The stack in which this one has called `inner`.
    stack_digest with(const caller& inner) const {
        const u64 where = u64{index_of(inner.site)} * 2 + (inner.is_return_address ? 1 : 0) + 1;
        // The frame is mixed by itself, so that little waits for the frame before.
        const u64 one = (inner.offset + where * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
        const u64 other = (inner.offset ^ where * 0xd6e8feb86659fd93) * 0x94d049bb133111eb;
        return {std::rotl(first ^ (one ^ one >> 32), 29) * 0xd6e8feb86659fd93,
                std::rotl(second + (other ^ other >> 29), 37) * 0x9e3779b97f4a7c15};
    }
    bool operator==(const stack_digest&) const = default;
};

struct stack_query {
    stack_digest digest;
    u32 first = 0; // in the batch's callers, which run from the innermost outwards
    u32 count = 0;
    stack_id answer = no<stack_id>;
};

class stack_table {
public:
    explicit stack_table(size_limit limit) : limit_(std::move(limit)) {}

    // Without `waits`, it does nothing and returns false if another thread is here: sleeping costs more than
    // a batch.
    bool add(std::span<stack_query> batch, std::span<const caller> callers, bool waits);
    // Their images are sites.
    id_vector<stack_id, frame> take_frames();

private:
    stack_id add_new(std::span<const caller> callers);

    size_limit limit_;
    std::mutex mutex_;
    hash_map<stack_digest, stack_id, hash_bytes> ids_;
    id_vector<stack_id, frame> frames_;
    std::vector<stack_digest> digests_;
};

} // namespace opsift::perf
