#include "libutil++/parallel.h"

#include <sched.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

namespace opsift {

workers usable_workers() {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return {static_cast<unsigned>(CPU_COUNT(&cpus))};
    return {std::max(1U, std::thread::hardware_concurrency())};
}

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
    {
        std::vector<std::jthread> threads;
        for (unsigned worker = 1; worker < std::min<size_t>(pool.count, tasks); ++worker) {
            try {
                threads.emplace_back(work, worker);
            } catch (const std::system_error&) {
                break; // Under a limit on threads, those that did start do the work.
            }
        }
        work(0);
    }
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

} // namespace opsift
