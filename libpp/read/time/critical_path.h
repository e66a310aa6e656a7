// The chain of spells that a thread's end had to wait for: its own life, in which each wait that another
// thread ended is replaced by what that thread did meanwhile, and so on.
#pragma once

#include "libpp/read/time/lives.h"

#include <functional>

namespace opsift {

class critical_path {
public:
    using sleep_test = std::function<bool(const spell&)>;
    // Gets the part of a spell that is on the path.
    using visitor = std::function<void(const life&, const spell&)>;

    // Borrows the lives, as find_lives() gave them. Nothing but time ends a sleep.
    critical_path(std::span<const life> lives, sleep_test is_sleep);

    // The parts are not empty, and add up to the life of `main`. They come in the order of time.
    void follow(const life& main, const visitor& visit) const;

private:
    struct ending {
        i32 tgid = 0; // of the thread that exits, or of its parent process
        u64 time = 0;
        size_t exited = 0;

        auto operator<=>(const ending&) const = default;
    };
    struct cause {
        const life* by = nullptr;
        u64 time = 0;
    };

    const life* life_at(i32 tid, u64 time) const;
    const life* parent_of(const life& child) const;
    cause cause_of(const life& waiter, size_t index) const;

    std::span<const life> lives_;
    sleep_test is_sleep_;
    std::vector<ending> endings_;
};

} // namespace opsift
