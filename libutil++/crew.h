// The threads behind the parallel loops. They are started when first needed, and then wait for the next loop:
// a small report has dozens of loops, each of which takes less time than starting a thread.
#pragma once

#include <functional>
#include <memory>

namespace opsift {

// Calls work(0) here, and work(1) to work(helpers) on as many other threads as get to it before that returns.
// Returns when all calls have. `work` must not throw, and may call this again.
void work_with_helpers(unsigned helpers, const std::function<void(unsigned worker)>& work);

// Work that is only done early, and would otherwise be done when it is needed: it may never start, and its
// exceptions are dropped. The destructor waits if it has started.
class early_work {
public:
    explicit early_work(std::function<void()> work);
    early_work(const early_work&) = delete;
    early_work& operator=(const early_work&) = delete;
    ~early_work();

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace opsift
