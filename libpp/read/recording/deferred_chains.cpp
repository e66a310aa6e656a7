#include "libpp/read/recording/deferred_chains.h"

namespace opsift::perf {
namespace {

void count_joined(sample taken, std::span<const u64> first_half, std::span<const u64> user_half,
                  sample_counter& counter) {
    std::vector<u64> chain(first_half.begin(), first_half.end() - 2);
    chain.push_back(user_marker);
    chain.insert(chain.end(), user_half.begin(), user_half.end());
    taken.chain = chain;
    taken.call_sites = {};
    counter.add(taken);
}

} // namespace

void deferred_chains::waiting_sample::count(std::span<const u64> user_half, sample_counter& counter) const {
    user_state own_user = user;
    own_user.registers = registers;
    sample own = taken;
    own.user = &own_user;
    count_joined(own, chain, user_half, counter);
}

void deferred_chains::add_user_half(u64 cookie, std::vector<u64> addresses, u64 block) {
    added_.push_back({cookie, block, std::move(addresses)});
}

void deferred_chains::count(const sample& taken, sample_counter& counter) {
    const u64 cookie = taken.chain.back();
    if (const auto known = by_cookie_.find(cookie); known != by_cookie_.end())
        return count_joined(taken, taken.chain, known->second->addresses, counter);
    waiting_sample kept{taken, {taken.chain.begin(), taken.chain.end()}};
    if (taken.user) {
        kept.user = {.register_mask = taken.user->register_mask, .order = taken.user->order};
        kept.registers = taken.user->registers;
    }
    const std::lock_guard lock(mutex_);
    waiting_.emplace(cookie, std::move(kept));
}

void deferred_chains::settle(u64 next_block, sample_counter& counter) {
    for (user_half& half : std::exchange(added_, {})) {
        while (const auto waited = waiting_.extract(half.cookie))
            waited.mapped().count(half.addresses, counter);
        const user_half& kept = halves_.emplace_back(std::move(half));
        by_cookie_[kept.cookie] = &kept;
    }

    // A half comes before its sample if the task moved to a CPU whose buffer was drained first.
    constexpr u64 blocks_kept = 256;
    for (; !halves_.empty() && halves_.front().block + blocks_kept < next_block; halves_.pop_front()) {
        const auto known = by_cookie_.find(halves_.front().cookie);
        if (known != by_cookie_.end() && known->second == &halves_.front())
            by_cookie_.erase(known);
    }
}

void deferred_chains::finish(sample_counter& counter) {
    for (const auto& [cookie, waited] : std::exchange(waiting_, {}))
        waited.count({}, counter);
}

} // namespace opsift::perf
