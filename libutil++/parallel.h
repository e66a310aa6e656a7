// Parallel loops. Callers cut their work into chunks whose bounds do not depend on the number of threads,
// and combine the results in chunk order, so that output is the same for any --jobs.
#pragma once

#include "libutil++/ids.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace opsift {

// How many threads a pass may use. A loop within a loop gets those that the outer one leaves idle.
struct workers {
    unsigned count = 1;
};

// Calls body(task) for each task below `tasks`, handing them out in rising order. If several throw, the
// exception of the lowest task is the one rethrown.
void parallel_for(workers pool, size_t tasks, const std::function<void(size_t task)>& body);

// The same for a body that keeps scratch space for each thread: `worker` is below pool.count.
void parallel_for_workers(workers pool, size_t tasks,
                          const std::function<void(size_t task, unsigned worker)>& body);

constexpr size_t chunk_count(size_t items, size_t chunk_size) {
    return (items + chunk_size - 1) / chunk_size;
}

// Calls body(begin, end) for consecutive ranges of `chunk_size` items.
void parallel_ranges(workers pool, size_t items, size_t chunk_size,
                     const std::function<void(size_t begin, size_t end)>& body);

// Calls make(task) on all threads, and use(task) for one task at a time, in rising order. A task is made only
// once the one `window` before it has been used, so `task % window` is a slot of its own.
void parallel_in_order(workers pool, size_t tasks, size_t window,
                       const std::function<void(size_t task)>& make,
                       const std::function<void(size_t task)>& use);

// Has the system supply these bytes now, on all threads. Faulting a large table in page by page takes longer
// than filling it, and would fall to the one thread that does.
void populate(workers pool, void* start, size_t size);

// For a vector that is about to grow to `count` items, as far as it has room for them.
template <class Vector>
void populate_up_to(workers pool, Vector& items, size_t count) {
    const size_t end = std::clamp(count, items.size(), items.capacity());
    populate(pool, items.data() + items.size(), (end - items.size()) * sizeof(*items.data()));
}

template <class Vector>
void reserve_populated(workers pool, Vector& items, size_t count) {
    items.reserve(count);
    populate_up_to(pool, items, count);
}

template <class Vector>
void resize_populated(workers pool, Vector& items, size_t count) {
    reserve_populated(pool, items, count);
    items.resize(count);
}

// `less` must be a total order, or the result would depend on the number of threads.
template <class T, class Less>
void parallel_sort(workers pool, std::vector<T>& items, Less less) {
    constexpr size_t least_part = 8192;
    size_t parts = 1;
    while (parts * 2 <= pool.count && items.size() / (parts * 2) >= least_part)
        parts *= 2;
    const auto bound = [&](size_t part) { return items.begin() + u64{items.size()} * part / parts; };
    parallel_for(pool, parts, [&](size_t part) { std::sort(bound(part), bound(part + 1), less); });
    for (size_t width = 1; width < parts; width *= 2)
        parallel_for(pool, parts / (2 * width), [&](size_t pair) {
            const size_t first = pair * 2 * width;
            std::inplace_merge(bound(first), bound(first + width), bound(first + 2 * width), less);
        });
}

} // namespace opsift
