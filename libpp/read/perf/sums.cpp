#include "libpp/read/perf/sums.h"

namespace opsift::perf {

bucket_id bucket_table::add(const bucket_key& key) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = ids_.try_emplace(key);
    if (is_new)
        known->second = keys_.add(key);
    return known->second;
}

void stack_table::add(std::span<stack_query> batch, std::span<const caller> callers) {
    const std::lock_guard lock(mutex_);
    for (const stack_query& query : batch)
        ids_.prefetch(query.digest);
    for (stack_query& query : batch) {
        if (query.count == 0)
            continue;
        const auto known = ids_.find(query.digest);
        query.answer =
            known != ids_.end() ? known->second : add_new(callers.subspan(query.first, query.count));
    }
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
    while (missing-- > 0) {
        const caller& inner = callers[missing];
        parent =
            frames_.add({inner.offset, static_cast<image_id>(inner.site), parent, inner.is_return_address});
        ids_.emplace(digests_[missing], parent);
    }
    return parent;
}

id_vector<stack_id, frame> stack_table::take_frames() {
    ids_ = {};
    return std::move(frames_);
}

void cell_table::add(size_t shard, std::span<const one_sample> batch) {
    auto& [mutex, cells] = shards_[shard];
    const std::lock_guard lock(mutex);
    for (const one_sample& taken : batch)
        cells.prefetch(taken.key);
    for (const one_sample& taken : batch)
        cells[taken.key] += {1, taken.period};
}

id_vector<bucket_id, std::vector<cell>> cell_table::take_cells(size_t buckets, workers /*pool*/) {
    id_vector<bucket_id, size_t> sizes(buckets);
    for (const part& shard : shards_)
        for (const auto& entry : shard.cells)
            ++sizes[entry.first.bucket];

    id_vector<bucket_id, std::vector<cell>> cells(buckets);
    for (const bucket_id bucket : cells.ids())
        cells[bucket].reserve(sizes[bucket]);
    for (part& shard : shards_)
        for (const auto& [key, value] : std::exchange(shard.cells, {}))
            cells[key.bucket].push_back({key.offset, value, key.callers});
    return cells;
}

} // namespace opsift::perf
