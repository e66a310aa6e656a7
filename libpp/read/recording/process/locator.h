// Finds the site and offset of the addresses in one sample after another. One thread a locator.
#pragma once

#include "libpp/read/recording/process/processes.h"

#include <array>
#include <vector>

namespace opsift::perf {

class locator {
public:
    // Borrows both.
    locator(const processes& history, site_table& sites);

    // Until the next call, addresses are those of this sample's process at its time.
    [[gnu::always_inline]] const thread_view& enter(const sample& taken) {
        known_thread& known = threads_[static_cast<u32>(taken.tid) % thread_slots];
        if (known.tid != taken.tid || known.pid != taken.pid || known.generation != history_.generation() ||
            !known.view.valid.holds(taken.clock)) [[unlikely]]
            renew(known, taken);
        thread_ = &known;
        time_ = taken.time;
        user_space_ = pair_key(known.view.process.mappings, taken.pid);
        return known.view;
    }

    [[gnu::always_inline]] place code_at(cpu_mode mode, u64 address) {
        if (mode == cpu_mode::other)
            return {address};
        const u64 space = mode == cpu_mode::user ? user_space_ : kernel_space();
        known_range& known = coarse_[slot_of(space, address >> 22, coarse_bits)];
        if (!known.holds(space, address)) [[unlikely]]
            known = range_at(mode, space, address);
        if (known.jitdump != 0) [[unlikely]]
            return {history_.jitdump(known.jitdump)->code.offset_of(address, time_), known.site};
        return {address + known.shift, known.site};
    }

    // For the caller to number what it has worked out from the present view. It is 0 again when that changes.
    u32& view_label() { return thread_->label; }

    // A quick test that most garbage in a chain fails. Each such address would miss the caches.
    bool may_be_user_code(u64 address) const {
        unsigned holders = address == ~u64{0} ? 1 : 0; // before a return address of 0, and in no range
        for (const gap& wide : thread_->gaps)
            holders += address - wide.start < wide.size ? 1 : 0;
        return holders == 0;
    }

    place data_at(u64 address);

private:
    static constexpr u32 thread_slots = 512;
    // Two caches of mappings: one that stays in the CPU's, and one that tells small neighbours apart.
    static constexpr unsigned coarse_bits = 10;
    static constexpr unsigned fine_bits = 12;

    struct gap {
        u64 start = 0;
        u64 size = 0;
    };
    struct known_thread {
        i32 pid = 0;
        i32 tid = 0;
        u64 generation = 0;
        thread_view view;
        u32 label = 0;
        std::array<gap, 3>
            gaps{}; // those found so far below, between and above the program and its libraries
    };
    struct known_range {
        u64 space = 0; // a version of a map, and whose it is
        u64 start = 0;
        u64 size = 0;
        u64 shift = 0;
        site_id site{};
        u32 jitdump = 0;

        bool holds(u64 in, u64 address) const { return space == in && address - start < size; }
    };

    static size_t slot_of(u64 space, u64 stretch, unsigned bits) {
        return static_cast<size_t>((stretch + space) * 0x9e3779b97f4a7c15 >> (64 - bits));
    }

    u64 kernel_space() const { return pair_key(thread_->view.kernel, 0x80000000); }
    void renew(known_thread& known, const sample& taken) const;
    const known_range& range_at(cpu_mode mode, u64 space, u64 address);
    known_range look_up(cpu_mode mode, u64 space, u64 address);
    place unmapped_data_at(u64 address, u64 gap_end);
    // The site that is like a mapping's, but of another kind or, for memory, of the present process.
    site_id variant(const map_content& mapped, site_kind kind);

    const processes& history_;
    site_table& sites_;
    std::vector<known_thread> threads_;
    std::vector<known_range> coarse_;
    std::vector<known_range> fine_;
    hash_map<std::array<u32, 4>, site_id, hash_bytes> variants_;
    known_thread* thread_ = nullptr;
    u64 user_space_ = 0;
    u64 time_ = 0;
};

} // namespace opsift::perf
