// The tables that all threads add samples to. There is one copy, whatever the number of threads, so memory
// follows what is distinct. Threads come with batches, which spreads the cost of a lock and lets the cache
// misses of a batch overlap.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/read/perf/processes.h"
#include "libutil++/hash.h"

#include <array>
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
    run_id run{}; // stands in for the app while that is not settled

    bool operator==(const bucket_key&) const = default;
};

enum class bucket_id : u32 {};

class bucket_table {
public:
    bucket_id add(const bucket_key& key);
    // Not while threads are adding.
    const id_vector<bucket_id, bucket_key>& keys() const { return keys_; }

private:
    std::mutex mutex_;
    hash_map<bucket_key, bucket_id, hash_bytes> ids_;
    id_vector<bucket_id, bucket_key> keys_;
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
        const u64 one = (first ^ inner.offset) * 0x9e3779b97f4a7c15 + where;
        const u64 other = (second + where) * 0xd6e8feb86659fd93 ^ inner.offset;
        return {(one ^ one >> 32) * 0xbf58476d1ce4e5b9, (other ^ other >> 29) * 0x94d049bb133111eb};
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
    void add(std::span<stack_query> batch, std::span<const caller> callers);
    // Their images are sites.
    id_vector<stack_id, frame> take_frames();

private:
    stack_id add_new(std::span<const caller> callers);

    std::mutex mutex_;
    hash_map<stack_digest, stack_id, hash_bytes> ids_;
    id_vector<stack_id, frame> frames_;
    std::vector<stack_digest> digests_;
};

struct cell_key {
    u64 offset = 0;
    bucket_id bucket{};
    stack_id callers = no<stack_id>;

    bool operator==(const cell_key&) const = default;
};

class cell_table {
public:
    static constexpr size_t shard_count = 64;

    struct one_sample {
        cell_key key;
        u64 period = 0;
    };

    static size_t shard_of(const cell_key& key) {
        const u64 mixed = key.offset + index_of(key.bucket) + (u64{index_of(key.callers)} << 20);
        return static_cast<size_t>(mixed * 0xd6e8feb86659fd93 >> 58);
    }

    // All of the batch is of that shard.
    void add(size_t shard, std::span<const one_sample> batch);

    // The cells of each of `buckets` buckets, in no order. Leaves the table empty.
    id_vector<bucket_id, std::vector<cell>> take_cells(size_t buckets, workers pool);

private:
    struct alignas(64) part {
        std::mutex mutex;
        hash_map<cell_key, cost, hash_bytes> cells;
    };
    std::array<part, shard_count> shards_;
};

struct sums {
    bucket_table buckets;
    stack_table stacks;
    cell_table cells;
};

} // namespace opsift::perf
