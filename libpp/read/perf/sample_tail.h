// The parts of a sample whose sizes vary, which follow its fixed fields and the values of its group.
#pragma once

#include "libpp/read/recording/event_table.h"

#include <bit>

namespace opsift::perf {

// Views of the sample's body. A part that it does not have is empty.
struct sample_tail {
    static constexpr size_t branch_size = 3 * word_size; // from, to and flags

    std::string_view chain;
    std::string_view raw;
    std::string_view branches;
    std::string_view registers;
    u64 register_abi = 0; // 0 without registers
    size_t chain_end = 0;
    size_t registers_start = 0;
};

// Leaves `in` at the size of the copy of the stack, if there is one. Throws too_short.
[[gnu::always_inline]] inline sample_tail read_up_to_stack(byte_cursor& in, const attribute& event) {
    const std::string_view chain = event.has(field::chain) ? in.take(in.read<u64>(), word_size) : "";
    const size_t chain_end = in.position();
    const std::string_view raw = event.has(field::raw) ? in.take(in.read<u32>()) : "";
    std::string_view branches;
    if (event.has(field::branches)) {
        constexpr u64 has_index = 1 << 17;
        constexpr u64 has_counters = 1 << 19;
        const u64 count = in.read<u64>();
        in.skip((event.branch_type & has_index) != 0 ? word_size : 0);
        branches = in.take(count, sample_tail::branch_size);
        in.take((event.branch_type & has_counters) != 0 ? count : 0, word_size);
    }
    const size_t registers_start = in.position();
    const u64 abi = event.has(field::user_registers) ? in.read<u64>() : 0;
    const std::string_view registers = abi != 0 ? in.take(std::popcount(event.register_mask), word_size) : "";
    return {chain, raw, branches, registers, abi, chain_end, registers_start};
}

} // namespace opsift::perf
