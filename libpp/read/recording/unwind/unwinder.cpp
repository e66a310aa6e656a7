#include "libpp/read/recording/unwind/unwinder.h"

#include "libpp/read/recording/unwind/dwarf_expression.h"

#include <algorithm>
#include <array>
#include <utility>

namespace opsift::perf {

struct architecture {
    processor kind = processor::other;
    std::span<const u32> dwarf_numbers; // by perf's number of a register
    u32 perf_sp = 0;
    u32 perf_ip = 0;
    u32 sp = 0;
    u32 frame_pointer = 0;
    u32 return_register = 0;
    bool calls_push = true; // else a leaf may leave the stack pointer alone
};

namespace {

constexpr u32 no_register = ~u32{0};

// ax bx cx dx si di bp sp ip flags cs ss ds es fs gs r8...r15
constexpr std::array<u32, 24> x86_64_numbers{
    0,  3,           2,           1,           4,           5,           6,           7,
    16, no_register, no_register, no_register, no_register, no_register, no_register, no_register,
    8,  9,           10,          11,          12,          13,          14,          15};

// x0...x29 lr sp pc
constexpr std::array<u32, 33> arm64_numbers = [] {
    std::array<u32, 33> numbers{};
    for (u32 number = 0; number < numbers.size(); ++number)
        numbers[number] = number;
    return numbers;
}();

constexpr architecture x86_64{processor::x86_64, x86_64_numbers, 7, 8, 7, 6, 16};
constexpr architecture arm64{processor::arm64, arm64_numbers, 31, 32, 31, 29, 30, false};

// Goes by the registers, since pipes and cut files need not name their machine. x86 has no register 31.
const architecture& architecture_of(const user_state& user) {
    return (user.register_mask >> arm64.perf_sp & 3) == 3 ? arm64 : x86_64;
}

unwind_rule frame_pointer_rule(const architecture& machine) {
    return {.cfa_register = machine.frame_pointer,
            .cfa_offset = 16,
            .saved = {{machine.frame_pointer, -16}, {machine.return_register, -8}},
            .return_register = machine.return_register};
}

// Turns `state` into the caller's. False if there is none to be found.
bool step_out(const unwind_rule& rule, const architecture& machine, bool is_exact, machine_state& state) {
    const std::optional<u64> base =
        rule.cfa_expression.empty() ? state.get(rule.cfa_register) : evaluate(rule.cfa_expression, state, {});
    if (!base || rule.is_outermost)
        return false;
    const u64 cfa = *base + rule.cfa_offset;
    const u64 old_sp = state.get(machine.sp).value_or(0);

    if (rule.computed.empty()) {
        state.set(machine.sp, cfa);
    } else {
        const machine_state old = state;
        state.set(machine.sp, cfa);
        for (const auto& [number, is_value, expression] : rule.computed) {
            const std::optional<u64> result = evaluate(expression, old, cfa);
            state.set(number, result && !is_value ? old.read(*result) : result);
        }
    }
    for (const auto& [number, offset] : rule.saved) {
        // An epilogue's rules still list what it has popped: the register has that value again.
        const bool is_popped = is_exact && cfa + offset < state.stack_start() &&
                               (!machine.calls_push || number != rule.return_register);
        if (!is_popped)
            state.set(number, state.read(cfa + offset));
    }
    const u64 new_sp = state.get(machine.sp).value_or(0);
    return new_sp > old_sp || (new_sp == old_sp && is_exact && !machine.calls_push && !rule.is_signal_frame);
}

// An arm64 frame record may lie anywhere in its frame, so it does not give the caller's stack pointer. The
// caller's rule does, if it says where the caller's own record is.
void recover_stack_pointer(const unwind_rule& rule, machine_state& state) {
    const auto record =
        std::ranges::find(rule.saved, arm64.frame_pointer, &unwind_rule::saved_register::number);
    const std::optional<u64> frame_pointer = state.get(arm64.frame_pointer);
    if (record != rule.saved.end() && frame_pointer && rule.cfa_register == arm64.sp)
        state.set(arm64.sp, *frame_pointer - record->offset - rule.cfa_offset);
}

// After a step by that rule has found no caller.
stack_end end_of(const unwind_rule& rule, bool is_guess, const architecture& machine,
                 const machine_state& state, const user_state& user) {
    // Further than this above the stack pointer, it was no frame that the step led to.
    constexpr u64 largest_frame = u64{8} << 20;
    if (rule.is_outermost || (!is_guess && state.get(rule.return_register) == u64{0}))
        return stack_end::whole;
    const u64 height = state.get(machine.sp).value_or(0) - state.stack_start();
    return height > user.stack.size() && height < largest_frame ? stack_end::end_of_copy : stack_end::stuck;
}

machine_state state_of(const user_state& user, const architecture& machine, u64 sp) {
    machine_state state(user.stack, sp, user.order);
    byte_cursor values(user.registers, user.order, {});
    for (u32 number = 0; number < machine.dwarf_numbers.size(); ++number)
        if ((user.register_mask >> number & 1) != 0 && values.left() >= sizeof(u64))
            state.set(machine.dwarf_numbers[number], values.read<u64>());
    return state;
}

} // namespace

// The code takes the bits above the kernel's size of addresses, which is not recorded. Nothing is mapped
// above that size, so the longest address that is mapped is the one.
u64 without_signature(locator& places, u64 address) {
    for (const unsigned bits : {52, 48, 47, 42, 39, 36}) {
        const u64 shorter = address & ((u64{1} << bits) - 1);
        if (places.code_at(cpu_mode::user, shorter - 1).site != site_id::unknown)
            return shorter;
    }
    return address;
}

unwinder::unwinder(frame_rules& rules, locator& places, diagnostics& messages)
    : rules_(rules), places_(places), messages_(messages), x86_64_framed_(frame_pointer_rule(x86_64)),
      x86_64_entered_{.cfa_register = x86_64.sp,
                      .cfa_offset = 8,
                      .saved = {{x86_64.return_register, -8}},
                      .return_register = x86_64.return_register},
      x86_64_pushed_(x86_64_framed_), arm64_framed_(frame_pointer_rule(arm64)),
      arm64_entered_{.cfa_register = arm64.sp, .return_register = arm64.return_register} {
    x86_64_pushed_.cfa_register = x86_64.sp;
}

stack_end unwinder::unwind(const user_state& user, std::vector<u64>& chain) {
    const architecture& machine = architecture_of(user);
    const std::optional<u64> ip = user.value_of(machine.perf_ip);
    const std::optional<u64> sp = user.value_of(machine.perf_sp);
    if (!ip || !sp)
        return stack_end::not_unwound;
    caller frame = caller_at(places_, cpu_mode::user, *ip, false);
    const program* binary = rules_.facts_of(frame.site).binary;
    if (!user.is_64_bit || (binary && binary->machine() != machine.kind)) {
        if (!std::exchange(has_warned_, true))
            messages_.warn("warning: only x86-64 and arm64 stacks can be unwound; other code has no callers. "
                           "Record it with perf record -g --user-callchains.");
        return stack_end::not_unwound;
    }
    chain.push_back(user_marker);
    chain.push_back(*ip);

    machine_state state = state_of(user, machine, *sp);
    const unwind_rule* last_rule = nullptr;
    // Every frame but a leaf has a return address in the stack.
    for (size_t left = user.stack.size() / sizeof(u64) + 1; left > 0; --left) {
        const unwind_rule* rule = rules_.rule_for(frame);
        const bool is_guess = !rule;
        if (is_guess)
            rule = guess_for(frame, machine, state);
        if (!rule)
            return stack_end::stuck;
        if (std::exchange(last_rule, rule) == &arm64_framed_)
            recover_stack_pointer(*rule, state);
        // A handler returns to the first instruction of its trampoline, which no call precedes.
        if (rule->is_signal_frame && frame.is_return_address)
            chain.insert(chain.end() - 1, user_marker);
        if (!step_out(*rule, machine, !frame.is_return_address, state))
            return end_of(*rule, is_guess, machine, state, user);
        u64 address = state.get(rule->return_register).value_or(0);
        if (machine.kind == processor::arm64)
            address = without_signature(places_, address);
        frame = caller_at(places_, cpu_mode::user, address, !rule->is_signal_frame);
        if (address == 0 || address >= first_marker || (is_guess && frame.site == site_id::unknown))
            return end_of(*rule, is_guess, machine, state, user);
        if (rule->is_signal_frame)
            chain.push_back(user_marker);
        chain.push_back(address);
    }
    return stack_end::end_of_copy;
}

// A binary that is missing most likely has rules and no frame pointers, which would then skip callers.
const unwind_rule* unwinder::guess_for(const caller& frame, const architecture& machine,
                                       const machine_state& state) {
    const frame_rules::site_facts facts = rules_.facts_of(frame.site);
    if (!facts.binary && !facts.keeps_frames)
        return nullptr;
    const bool is_arm64 = machine.kind == processor::arm64;
    frame_stage stage = frame_stage::framed;
    if (facts.binary && !frame.is_return_address) {
        const u64 address = is_arm64
                                ? without_signature(places_, state.get(machine.return_register).value_or(0))
                                : state.read(state.get(machine.sp).value_or(0)).value_or(0);
        const caller outer = caller_at(places_, cpu_mode::user, address, true);
        stage = stage_of_frame(*facts.binary, frame.offset,
                               outer.site == frame.site ? std::optional(outer.offset) : std::nullopt);
    }
    if (stage == frame_stage::framed)
        return is_arm64 ? &arm64_framed_ : &x86_64_framed_;
    if (stage == frame_stage::pushed)
        return &x86_64_pushed_;
    return is_arm64 ? &arm64_entered_ : &x86_64_entered_;
}

} // namespace opsift::perf
