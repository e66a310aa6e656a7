#include "libpp/read/recording/process/sums.h"

namespace opsift::perf {
namespace {

constexpr u64 upper_half = ~u64{0} << 32;

u64 tag_of(const placed_sample& taken) {
    return (taken.offset + index_of(taken.callers) * 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15 & upper_half;
}

size_t first_slot(const std::vector<u64>& slots, u64 tag) {
    return static_cast<size_t>((tag >> 32) * slots.size() >> 32);
}

void grow(std::vector<u64>& slots) {
    for (const u64 slot : std::exchange(slots, std::vector<u64>(2 * slots.size()))) {
        if (slot == 0)
            continue;
        size_t at = first_slot(slots, slot);
        while (slots[at] != 0)
            at = (at + 1) & (slots.size() - 1);
        slots[at] = slot;
    }
}

// The cell with that tag if it is near its first slot, and else where a new one would go.
const cell* likely_cell(const bucket& target, u64 tag) {
    const size_t first = first_slot(target.slots, tag);
    u64 index = target.cells.size();
#pragma GCC unroll 3
    for (size_t probe = 0; probe < 3; ++probe) {
        const u64 found = (target.slots[(first + probe) & (target.slots.size() - 1)] ^ tag) - 1;
        index = std::min(index, found); // Another tag leaves upper bits.
    }
    return target.cells.data() + index;
}

void add_to_bucket(const placed_sample& taken, u64 tag) {
    auto& [key, shard, cells, slots] = *taken.target;
    size_t at = first_slot(slots, tag);
    for (; slots[at] != 0; at = (at + 1) & (slots.size() - 1)) {
        if ((slots[at] & upper_half) != tag)
            continue;
        cell& known = cells[static_cast<u32>(slots[at]) - 1];
        if (known.offset == taken.offset && known.callers == taken.callers) {
            known.value += {1, taken.period};
            return;
        }
    }
    cells.emplace_back() = {taken.offset, {1, taken.period}, taken.callers};
    slots[at] = tag | cells.size();
    if (cells.size() * 8 > slots.size() * 5)
        grow(slots);
}

} // namespace

bucket& cell_table::bucket_of(const bucket_key& key) {
    const std::lock_guard lock(mutex_);
    bucket*& known = by_key_[key];
    if (!known)
        known = &buckets_.emplace_back(bucket{key, buckets_.size() % shard_count});
    return *known;
}

void cell_table::add(size_t shard, std::span<const placed_sample> batch) {
    constexpr size_t lead = 16;
    const std::lock_guard lock(shards_[shard].mutex);
    // Three samples are under way: one's slot is fetched, one's cell, and one is added.
    for (size_t at = 0; at < batch.size(); ++at) {
        if (at + 2 * lead < batch.size()) {
            const placed_sample& far = batch[at + 2 * lead];
            const u64* slot = &far.target->slots[first_slot(far.target->slots, tag_of(far))];
            __builtin_prefetch(slot);
            __builtin_prefetch(slot + 2);
            const cell* likely = likely_cell(*batch[at + lead].target, tag_of(batch[at + lead]));
            // It may lie across two cache lines. A new bucket has no memory for cells yet.
            if (likely != nullptr) {
                __builtin_prefetch(likely);
                __builtin_prefetch(reinterpret_cast<const char*>(likely) + sizeof(cell) - 1);
            }
        }
        add_to_bucket(batch[at], tag_of(batch[at]));
    }
}

std::deque<bucket> cell_table::take_buckets() {
    by_key_.clear();
    for (bucket& each : buckets_)
        each.slots = std::vector<u64>();
    return std::exchange(buckets_, {});
}

bool stack_table::add(std::span<stack_query> batch, std::span<const caller> callers, bool waits) {
    const std::unique_lock lock =
        waits ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
    if (!lock)
        return false;
    for (const stack_query& query : batch)
        ids_.prefetch(query.digest);
    for (stack_query& query : batch) {
        if (query.count == 0)
            continue;
        const auto known = ids_.find(query.digest);
        query.answer =
            known != ids_.end() ? known->second : add_new(callers.subspan(query.first, query.count));
    }
    return true;
}

stack_id stack_table::add_new(std::span<const caller> callers) {
    // digests_[n] is of the stack that callers[n] is the innermost frame of.
    digests_.assign(callers.size() + 1, {});
    for (size_t at = callers.size(); at-- > 0;)
        digests_[at] = digests_[at + 1].with(callers[at]);

    // A new stack mostly differs from a known one in its inner frames only.
    stack_id parent = no<stack_id>;
    size_t missing = 1;
    for (; missing < callers.size(); ++missing) {
        if (const auto known = ids_.find(digests_[missing]); known != ids_.end()) {
            parent = known->second;
            break;
        }
    }
    limit_.check(frames_.size() + missing);
    while (missing-- > 0) {
        const caller& inner = callers[missing];
        parent =
            frames_.add({inner.offset, static_cast<image_id>(inner.site), parent, inner.is_return_address});
        ids_.emplace(digests_[missing], parent);
    }
    return parent;
}

id_vector<stack_id, frame> stack_table::take_frames() {
    ids_.clear();
    return std::move(frames_);
}

} // namespace opsift::perf
