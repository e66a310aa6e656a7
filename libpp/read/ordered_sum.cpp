#include "libpp/read/ordered_sum.h"

#include <condition_variable>
#include <map>
#include <mutex>

namespace opsift {
namespace {

class ordered_sum {
public:
    ordered_sum(size_t most_ahead, bool keeps_inputs)
        : most_ahead_(most_ahead), keeps_inputs_(keeps_inputs) {}

    // False if the sum was given up before there was room.
    bool wait_for_room(size_t index) {
        std::unique_lock lock(mutex_);
        const auto has_room = [&] { return index < next_ + most_ahead_; };
        moved_.wait(lock, [&] { return has_room() || is_given_up_; });
        return has_room();
    }

    // The thread that brings the next profile also adds those that were waiting for it, while others read on.
    void add(size_t index, profile samples) {
        std::unique_lock lock(mutex_);
        waiting_.emplace(index, std::move(samples));
        if (index != next_)
            return;
        while (auto turn = waiting_.extract(next_)) {
            lock.unlock();
            absorb(std::move(turn.mapped()));
            lock.lock();
            ++next_;
            moved_.notify_all();
        }
    }

    void give_up() {
        const std::scoped_lock lock(mutex_);
        is_given_up_ = true;
        moved_.notify_all();
    }

    profile finish() && { return std::move(sum_).finish(); }

private:
    void absorb(profile samples) {
        const input_id id = sum_.current().inputs.add(std::move(*samples.inputs.begin()));
        for (slice& part : samples.slices)
            part.key.input = keeps_inputs_ ? id : input_id{};
        sum_.absorb(samples);
    }

    size_t most_ahead_;
    bool keeps_inputs_;
    profile_builder sum_;
    std::mutex mutex_;
    std::condition_variable moved_;
    std::map<size_t, profile> waiting_;
    size_t next_ = 0;
    bool is_given_up_ = false;
};

} // namespace

profile sum_in_order(workers pool, size_t count, bool keeps_inputs,
                     const std::function<profile(size_t)>& read) {
    ordered_sum sum(size_t{3} * pool.count, keeps_inputs);
    parallel_for(pool, count, [&](size_t index) {
        try {
            if (sum.wait_for_room(index))
                sum.add(index, read(index));
        } catch (...) {
            sum.give_up();
            throw;
        }
    });
    return std::move(sum).finish();
}

} // namespace opsift
