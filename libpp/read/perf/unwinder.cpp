#include "libpp/read/perf/unwinder.h"

#include "libpp/read/perf/dwarf_expression.h"

#include <bit>

namespace opsift::perf {
namespace {

constexpr u32 no_register = ~u32{0};

struct architecture {
    std::span<const u32> dwarf_numbers; // by perf's number of a register
    u32 perf_sp = 0;
    u32 perf_ip = 0;
    u32 sp = 0;
    u32 frame_pointer = 0;
    u32 return_register = 0;
    u64 address_mask = ~u64{0};
    bool calls_push = true; // else a leaf may leave the stack pointer alone
};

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

constexpr architecture x86_64{x86_64_numbers, 7, 8, 7, 6, 16};
// The mask takes pointer authentication codes off return addresses.
constexpr architecture arm64{arm64_numbers, 31, 32, 31, 29, 30, (u64{1} << 48) - 1, false};

std::optional<u64> recorded_register(const user_state& user, u32 perf_number) {
    const u64 bit = u64{1} << perf_number;
    const size_t at = sizeof(u64) * std::popcount(user.register_mask & (bit - 1));
    if ((user.register_mask & bit) == 0 || at + sizeof(u64) > user.registers.size())
        return std::nullopt;
    return load<u64>(user.registers.data() + at, user.order);
}

// Goes by the registers, since pipes and cut files need not name their machine. x86 has no register 31.
const architecture& architecture_of(const user_state& user) {
    return (user.register_mask >> arm64.perf_sp & 3) == 3 ? arm64 : x86_64;
}

// JIT code has no call frame information, but mostly keeps a frame pointer.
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

} // namespace

unwinder::unwinder(const read_request& request, const site_table& sites, locator& places)
    : request_(request), sites_(sites), places_(places), x86_64_guess_(frame_pointer_rule(x86_64)),
      arm64_guess_(frame_pointer_rule(arm64)) {}

void unwinder::unwind(const user_state& user, std::vector<caller>& frames) {
    const architecture& machine = architecture_of(user);
    const std::optional<u64> ip = recorded_register(user, machine.perf_ip);
    const std::optional<u64> sp = recorded_register(user, machine.perf_sp);
    if (!ip || !sp)
        return;
    caller frame = caller_at(places_, cpu_mode::user, *ip, false);
    const program* binary = facts_of(frame.site).binary;
    if (!user.is_64_bit || (binary && binary->machine() == processor::other))
        return warn_of_machine();
    frames.push_back(frame);

    machine_state state(user.stack, *sp, user.order);
    byte_cursor values(user.registers, user.order, {});
    for (u32 number = 0; number < machine.dwarf_numbers.size(); ++number)
        if ((user.register_mask >> number & 1) != 0 && values.left() >= sizeof(u64))
            state.set(machine.dwarf_numbers[number], values.read<u64>());

    // Every frame but a leaf has a return address in the stack.
    for (size_t left = user.stack.size() / sizeof(u64) + 1; left > 0; --left) {
        const unwind_rule* rule = rule_for(frame);
        const bool is_guess = !rule && facts_of(frame.site).is_memory;
        if (is_guess)
            rule = &machine == &arm64 ? &arm64_guess_ : &x86_64_guess_;
        // A handler returns to the first instruction of its trampoline, which no call precedes.
        if (rule && rule->is_signal_frame)
            frames.back().is_return_address = false;
        if (!rule || !step_out(*rule, machine, !frame.is_return_address, state))
            return;
        const u64 address = state.get(rule->return_register).value_or(0) & machine.address_mask;
        frame = caller_at(places_, cpu_mode::user, address, !rule->is_signal_frame);
        if (address == 0 || (is_guess && frame.site == site_id::unknown))
            return;
        frames.push_back(frame);
    }
}

void unwinder::warn_of_machine() {
    if (!std::exchange(has_warned_, true))
        request_.messages->warn("warning: only x86-64 and arm64 stacks can be unwound; other code has no "
                                "callers. Record it with perf record -g.");
}

unwinder::site_facts unwinder::facts_of(site_id site) {
    const auto [known, is_new] = facts_.try_emplace(site);
    if (is_new) {
        const site_kind kind = sites_[site].kind;
        known->second.is_memory = kind == site_kind::memory;
        if (kind == site_kind::file && request_.programs)
            known->second.binary = request_.programs->program_of(sites_.image_of(site));
    }
    return known->second;
}

const unwind_rule* unwinder::rule_for(const caller& frame) {
    const u64 offset = frame.offset - (frame.is_return_address ? 1 : 0);
    const auto [known, is_new] = rules_by_place_.try_emplace({offset, index_of(frame.site)});
    if (is_new) {
        const program* binary = facts_of(frame.site).binary;
        if (std::optional<unwind_rule> rule = binary ? binary->rule_at(offset) : std::nullopt)
            known->second = &rules_.emplace_back(std::move(*rule));
    }
    return known->second;
}

} // namespace opsift::perf
