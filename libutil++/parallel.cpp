#include "libutil++/parallel.h"

#include "libutil++/crew.h"

#include <sys/mman.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

namespace opsift {

void parallel_for_workers(workers pool, size_t tasks, const std::function<void(size_t, unsigned)>& body) {
    std::atomic<size_t> next = 0;
    std::mutex mutex;
    size_t failed_task = tasks;
    std::exception_ptr failure;

    const auto work = [&](unsigned worker) {
        for (size_t task = next++; task < tasks; task = next++) {
            try {
                body(task, worker);
            } catch (...) {
                next = tasks;
                const std::lock_guard lock(mutex);
                if (task < failed_task) {
                    failed_task = task;
                    failure = std::current_exception();
                }
            }
        }
    };
    work_with_helpers(static_cast<unsigned>(std::max<size_t>(std::min<size_t>(pool.count, tasks), 1) - 1),
                      work);
    if (failure)
        std::rethrow_exception(failure);
}

void parallel_for(workers pool, size_t tasks, const std::function<void(size_t)>& body) {
    parallel_for_workers(pool, tasks, [&](size_t task, unsigned) { body(task); });
}

void parallel_ranges(workers pool, size_t items, size_t chunk_size,
                     const std::function<void(size_t, size_t)>& body) {
    parallel_for(pool, chunk_count(items, chunk_size),
                 [&](size_t chunk) { body(chunk * chunk_size, std::min(items, (chunk + 1) * chunk_size)); });
}

void parallel_in_order(workers pool, size_t tasks, size_t window, const std::function<void(size_t)>& make,
                       const std::function<void(size_t)>& use) {
    std::mutex mutex;
    std::condition_variable moved;
    std::vector<bool> is_made(window);
    size_t next = 0;
    bool has_failed = false;

    parallel_for(pool, tasks, [&](size_t task) {
        std::unique_lock lock(mutex);
        const auto unlocked = [&](const std::function<void(size_t)>& step, size_t which) {
            lock.unlock();
            try {
                step(which);
            } catch (...) {
                lock.lock();
                has_failed = true;
                moved.notify_all();
                throw;
            }
            lock.lock();
        };
        moved.wait(lock, [&] { return task < next + window || has_failed; });
        if (task >= next + window)
            return;
        unlocked(make, task);
        is_made[task % window] = true;
        // The thread that brings the next task also uses those that waited for it, while the others go on.
        for (size_t turn = task; turn == next && is_made[turn % window]; next = ++turn) {
            moved.notify_all();
            unlocked(use, turn);
            is_made[turn % window] = false;
        }
        moved.notify_all();
    });
}

void populate([[maybe_unused]] workers pool, [[maybe_unused]] void* start, [[maybe_unused]] size_t size) {
#ifdef MADV_POPULATE_WRITE
    constexpr size_t stretch = size_t{1} << 20;
    constexpr size_t largest_page = size_t{64} << 10;
    // It is only advice, so neither the ends nor a failure matter.
    if (std::align(largest_page, largest_page, start, size) != nullptr)
        parallel_ranges(pool, size / largest_page * largest_page, stretch, [&](size_t begin, size_t end) {
            ::madvise(static_cast<char*>(start) + begin, end - begin, MADV_POPULATE_WRITE);
        });
#endif
}

} // namespace opsift
