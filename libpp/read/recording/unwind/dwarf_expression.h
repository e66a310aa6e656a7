// Evaluates the DWARF expressions in unwind rules, which PLT entries, signal frames and realigned stacks
// have.
#pragma once

#include "libpp/model/programs.h"
#include "libutil++/byte_cursor.h"

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace opsift::perf {

// What is known of a thread in one frame: some registers, by their DWARF numbers, and the top of its stack.
class machine_state {
public:
    static constexpr u32 register_count = 33;

    machine_state(std::string_view stack, u64 stack_start, std::endian order)
        : stack_(stack), stack_start_(stack_start), order_(order) {}

    std::optional<u64> get(u64 number) const {
        if (number >= register_count || (known_ >> number & 1) == 0)
            return std::nullopt;
        return registers_[number];
    }

    void set(u32 number, std::optional<u64> value) {
        if (number >= register_count)
            return;
        registers_[number] = value.value_or(0);
        known_ = (known_ & ~(u64{1} << number)) | u64{value.has_value()} << number;
    }

    std::optional<u64> read(u64 address) const {
        const u64 at = address - stack_start_;
        if (at >= stack_.size() || stack_.size() - at < sizeof(u64))
            return std::nullopt;
        return load<u64>(stack_.data() + at, order_);
    }

    u64 stack_start() const { return stack_start_; }

private:
    std::array<u64, register_count> registers_{};
    u64 known_ = 0;
    std::string_view stack_;
    u64 stack_start_;
    std::endian order_;
};

// Nothing if it needs what is not known, is damaged, or runs too long. `cfa` is for DW_OP_call_frame_cfa.
std::optional<u64> evaluate(std::span<const dwarf_operation> expression, const machine_state& state,
                            std::optional<u64> cfa);

} // namespace opsift::perf
