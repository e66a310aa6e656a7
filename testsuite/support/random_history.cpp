#include "testsuite/support/random_history.h"

#include <algorithm>
#include <random>

namespace opsift::testing {
namespace {

constexpr u64 start = 1'000'000'000;
constexpr u64 code = 0x1000;

class composer {
public:
    explicit composer(const history_plan& plan)
        : plan_(plan), random_(plan.seed), made_{perf_builder(plan.events, plan.order)},
          has_wakings_(std::ranges::count(plan.events, "sched:sched_waking", &perf_event::name) != 0) {}

    random_history run() && {
        made_.data.at(start).exec(1, "app").map({.start = code, .path = "/app"}).sample(taken_in({1}));
        alive_ = {{{1}, running}, {{1, 2}, running}, {{1, 3}, blocked}};
        pass_time();
        made_.data.at(now_).sample(taken_in({1, 2})).at(now_).switch_in({1, 3});
        alive_[2].state = running;
        for (size_t step = 0; step < plan_.steps; ++step) {
            pass_time();
            move(below(alive_.size()));
        }
        // Later than any record that was late.
        for (int step = 0; step < 30; ++step)
            pass_time();
        made_.data.at(now_).exit({1});
        made_.duration = now_ - start;
        return std::move(made_);
    }

private:
    using state_field = u64 true_times::*;
    static constexpr state_field running = &true_times::running;
    static constexpr state_field runnable = &true_times::runnable;
    static constexpr state_field blocked = &true_times::blocked;

    struct thread {
        perf_task task;
        state_field state = runnable;
    };

    u64 below(u64 limit) { return random_() % limit; }

    perf_sample taken_in(perf_task task) {
        return {.pid = task.pid,
                .ip = code + 0x300 + 0x40 * below(4),
                .callers = {code + 0x480},
                .tid = task.tid};
    }

    void pass_time() {
        const u64 length = 200'000 + below(1'600'000);
        now_ += length;
        for (const thread& each : alive_)
            made_.threads[each.task.tid].*each.state += length;
    }

    // Writes a record, which is damaged now and then if the plan goes that far.
    void write(history_damage from, u64 time, const auto& record) {
        constexpr u64 tick = 4'000'000;
        if (plan_.damage == history_damage::everything && plan_.seed % 2 == 0)
            time -= time % tick;
        const u64 fate = plan_.damage >= from ? below(24) : ~u64{0};
        if (fate > 2)
            record(made_.data.at(time));
        if (fate == 1)
            made_.data.at(time).lost(alive_[below(alive_.size())].task);
        if (fate == 2 || fate == 3)
            record(made_.data.at(time + below(2) * below(tick)));
    }

    void write_switch(u64 time, const auto& record) { write(history_damage::switches, time, record); }

    void move(size_t index) {
        thread& own = alive_[index];
        const perf_task task = own.task;
        if (own.state == blocked && has_wakings_)
            return wake(own);
        if (own.state != running) {
            own.state = running;
            return write_switch(now_, [&](perf_builder& data) { data.switch_in(task); });
        }
        const u64 choice = below(12);
        if (choice < 5) {
            const bool is_runnable = choice == 0;
            own.state = is_runnable ? runnable : blocked;
            write_switch(now_ - 2000,
                         [&](perf_builder& data) { data.switch_sample(taken_in(task), is_runnable); });
            write_switch(now_, [&](perf_builder& data) { data.switch_out(task, is_runnable); });
        } else if (choice == 5) {
            fork(task);
        } else if (choice == 6 && task.tid != 1) {
            write(history_damage::everything, now_, [&](perf_builder& data) { data.exit(task); });
            alive_.erase(alive_.begin() + static_cast<std::ptrdiff_t>(index));
        } else {
            write_switch(now_, [&](perf_builder& data) { data.sample(taken_in(task)); });
        }
    }

    void wake(thread& sleeper) {
        const thread& waker = alive_[below(alive_.size())];
        const bool is_interrupt = waker.state != running && plan_.damage == history_damage::none;
        const perf_sample taken = taken_in(is_interrupt ? perf_task{0} : waker.task);
        write_switch(now_,
                     [&](perf_builder& data) { data.waking(taken, sleeper.task.tid, is_interrupt ? 8 : 0); });
        sleeper.state = runnable;
    }

    void fork(perf_task parent) {
        const auto tid = static_cast<i32>(4 + below(6));
        if (std::ranges::any_of(alive_, [&](const thread& each) { return each.task.tid == tid; }))
            return;
        const perf_task child{below(3) == 0 ? tid : parent.pid, tid};
        write(history_damage::everything, now_, [&](perf_builder& data) {
            constexpr u32 fork_type = 7;
            byte_writer ids = data.writer().put32(child.pid).put32(parent.pid).put32(tid).put32(parent.tid);
            data.record(fork_type, 0, ids.put(now_).str(), parent);
        });
        alive_.push_back({child});
    }

    const history_plan& plan_;
    std::mt19937 random_;
    random_history made_;
    bool has_wakings_;
    std::vector<thread> alive_;
    u64 now_ = start;
};

} // namespace

random_history compose_history(const history_plan& plan) {
    return composer(plan).run();
}

} // namespace opsift::testing
