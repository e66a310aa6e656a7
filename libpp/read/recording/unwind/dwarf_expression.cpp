#include "libpp/read/recording/unwind/dwarf_expression.h"

#include <dwarf.h>

#include <algorithm>

namespace opsift::perf {
namespace {

std::optional<u64> apply_binary(u8 code, u64 left, u64 right) {
    const auto signed_left = static_cast<i64>(left);
    const auto signed_right = static_cast<i64>(right);
    // clang-format off
    switch (code) {
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_div: return signed_right > 0 ? std::optional<u64>(signed_left / signed_right) : std::nullopt;
    case DW_OP_mod: return right != 0 ? std::optional(left % right) : std::nullopt;
    case DW_OP_shl: return right < 64 ? left << right : 0;
    case DW_OP_shr: return right < 64 ? left >> right : 0;
    case DW_OP_shra: return signed_left >> std::min<u64>(right, 63);
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return signed_left < signed_right;
    case DW_OP_le: return signed_left <= signed_right;
    case DW_OP_gt: return signed_left > signed_right;
    case DW_OP_ge: return signed_left >= signed_right;
    default: return std::nullopt;
    }
    // clang-format on
}

// A step that fails spoils the machine, which is checked between steps.
class stack_machine {
public:
    stack_machine(const machine_state& state, std::optional<u64> cfa) : state_(state), cfa_(cfa) {}

    std::optional<u64> run(std::span<const dwarf_operation> expression) {
        constexpr int most_steps = 1000;
        auto next = expression.begin();
        for (int steps = 0; next != expression.end() && is_sound_; ++steps) {
            const dwarf_operation& operation = *next++;
            is_sound_ = steps < most_steps;
            if (operation.code != DW_OP_skip && operation.code != DW_OP_bra)
                step(operation);
            else if (operation.code == DW_OP_skip || pop() != 0)
                next = std::ranges::find(expression, branch_target(operation), &dwarf_operation::position);
        }
        const u64 result = pop();
        return is_sound_ ? std::optional(result) : std::nullopt;
    }

private:
    static u64 branch_target(const dwarf_operation& branch) {
        constexpr u64 own_size = 3;
        return branch.position + own_size + static_cast<std::int16_t>(branch.first);
    }

    void step(const dwarf_operation& operation) {
        const u8 code = operation.code;
        if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
            push(code - DW_OP_lit0);
        else if (code >= DW_OP_const1u && code <= DW_OP_consts)
            push(operation.first);
        else if (code >= DW_OP_reg0 && code <= DW_OP_reg31)
            push(state_.get(code - DW_OP_reg0));
        else if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
            push(state_.get(code - DW_OP_breg0), operation.first);
        else
            step_singular(operation);
    }

    void step_singular(const dwarf_operation& operation) {
        // clang-format off
        switch (operation.code) {
        case DW_OP_nop: return;
        case DW_OP_call_frame_cfa: return push(cfa_);
        case DW_OP_regx: return push(state_.get(operation.first));
        case DW_OP_bregx: return push(state_.get(operation.first), operation.second);
        case DW_OP_deref: return push(state_.read(pop()));
        case DW_OP_plus_uconst: return push(pop(), operation.first);
        case DW_OP_neg: return push(-pop());
        case DW_OP_not: return push(~pop());
        case DW_OP_dup: return push(peek(0));
        case DW_OP_over: return push(peek(1));
        case DW_OP_pick: return push(peek(operation.first));
        case DW_OP_drop: pop(); return;
        default: break;
        }
        // clang-format on
        const u64 right = pop();
        const u64 left = pop();
        if (operation.code == DW_OP_swap)
            push(right);
        push(operation.code == DW_OP_swap ? left : apply_binary(operation.code, left, right));
    }

    void push(std::optional<u64> value, u64 added = 0) {
        if (value && depth_ < stack_.size())
            stack_[depth_++] = *value + added;
        else
            is_sound_ = false;
    }

    std::optional<u64> peek(u64 below) const {
        return below < depth_ ? std::optional(stack_[depth_ - 1 - below]) : std::nullopt;
    }

    u64 pop() {
        is_sound_ = is_sound_ && depth_ > 0;
        return depth_ > 0 ? stack_[--depth_] : 0;
    }

    const machine_state& state_;
    std::optional<u64> cfa_;
    std::array<u64, 16> stack_{};
    size_t depth_ = 0;
    bool is_sound_ = true;
};

} // namespace

std::optional<u64> evaluate(std::span<const dwarf_operation> expression, const machine_state& state,
                            std::optional<u64> cfa) {
    return stack_machine(state, cfa).run(expression);
}

} // namespace opsift::perf
