#include "libutil++/crew.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace opsift {
namespace {

// Loops follow each other closely, and to sleep and be woken takes longer than the gap between most.
template <class Condition>
void await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal, Condition is_met) {
    using namespace std::chrono_literals;
    if (is_met())
        return;
    lock.unlock();
    for (const auto end = std::chrono::steady_clock::now() + 100us;
         !is_met() && std::chrono::steady_clock::now() < end;)
        std::this_thread::yield();
    lock.lock();
    signal.wait(lock, is_met);
}

// Some schedulers leave a new thread waiting on its parent's CPU for milliseconds, which is all of a small
// run.
void start_elsewhere(const std::function<void()>& body) {
    std::thread thread(body);
    cpu_set_t allowed;
    if (const int own = ::sched_getcpu(); own >= 0 && ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        cpu_set_t others = allowed;
        CPU_CLR(own, &others);
        ::pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
        ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
    }
    thread.detach();
}

struct job {
    const std::function<void(unsigned)>& work;
    unsigned places;
    unsigned joined = 0;
    std::atomic<unsigned> working = 0;
    std::condition_variable is_left{};
};

class crew {
public:
    // It holds nothing of any run, and is never destroyed, since its threads end only with the process.
    static crew& shared() {
        static crew& only = *new crew; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
        return only;
    }

    // Lets no more threads join, and waits for those that have.
    void withdraw(job& own) {
        std::unique_lock lock(mutex_);
        wanted_ -= own.places - own.joined;
        std::erase(open_, &own);
        await(lock, own.is_left, [&] { return own.working == 0; });
    }

    void post(job& own) {
        std::unique_lock lock(mutex_);
        open_.push_back(&own);
        wanted_ += own.places;
        const unsigned older = std::min(threads_, own.places);
        try {
            // No more than one job wants, so that loops within loops keep to --jobs.
            for (; threads_ < own.places; ++threads_)
                start_elsewhere([this] { serve(); });
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
            // Under a limit on threads, those that did start do the work.
        }
        lock.unlock();
        for (unsigned count = 0; count < older; ++count)
            has_work_.notify_one();
    }

private:
    [[noreturn]] void serve() {
        for (std::unique_lock lock(mutex_);;) {
            await(lock, has_work_, [&] { return wanted_ > 0; });
            job& next = *open_.back();
            const unsigned worker = ++next.joined;
            if (worker == next.places)
                open_.pop_back();
            ++next.working;
            --wanted_;
            lock.unlock();
            next.work(worker);
            lock.lock();
            if (--next.working == 0)
                next.is_left.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::vector<job*> open_;           // those with places left
    std::atomic<unsigned> wanted_ = 0; // the sum of those places
    unsigned threads_ = 0;
};

} // namespace

void work_with_helpers(unsigned helpers, const std::function<void(unsigned)>& work) {
    if (helpers == 0)
        return work(0);
    job own{work, helpers};
    crew::shared().post(own);
    work(0);
    crew::shared().withdraw(own);
}

struct early_work::state {
    std::function<void(unsigned)> work;
    job posted{work, 1};
};

early_work::early_work(std::function<void()> work) : state_(std::make_unique<state>()) {
    state_->work = [work = std::move(work)](unsigned /*worker*/) {
        try {
            work();
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): whoever needs it tries again
        }
    };
    crew::shared().post(state_->posted);
}

early_work::~early_work() {
    crew::shared().withdraw(state_->posted);
}

} // namespace opsift
