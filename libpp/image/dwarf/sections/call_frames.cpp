#include "libpp/image/dwarf/sections/call_frames.h"

#include "libutil++/error.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace opsift {
namespace {

std::vector<dwarf_operation> copy_of(std::span<const Dwarf_Op> expression) {
    std::vector<dwarf_operation> copy;
    copy.reserve(expression.size());
    for (const Dwarf_Op& operation : expression)
        copy.push_back({operation.atom, operation.number, operation.number2, operation.offset});
    return copy;
}

// libdw gives every rule as a location description.
void add_register(Dwarf_Frame* frame, u32 number, unwind_rule& rule) {
    std::array<Dwarf_Op, 3> room{};
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &operations, &count) != 0)
        return;
    if (count == 0) {
        // Undefined, or with null the same value. For other registers than this, libdw's defaults are not
        // to be trusted: on x86-64 it has rbx undefined.
        rule.is_outermost |= number == rule.return_register && operations;
        return;
    }

    std::span<const Dwarf_Op> location(operations, count);
    const bool is_value = location.back().atom == DW_OP_stack_value;
    location = location.first(count - (is_value ? 1 : 0));
    const bool is_from_cfa = !location.empty() && location[0].atom == DW_OP_call_frame_cfa;
    if (is_from_cfa && location.size() == 1 && is_value)
        return; // The stack pointer, as always.
    if (is_from_cfa && location.size() == 1)
        rule.saved.push_back({number, 0});
    else if (is_from_cfa && location.size() == 2 && location[1].atom == DW_OP_plus_uconst && !is_value)
        rule.saved.push_back({number, static_cast<i64>(location[1].number)});
    else
        rule.computed.push_back(
            {number, is_value || (count == 1 && location[0].atom == DW_OP_regx), copy_of(location)});
}

} // namespace

bool has_debug_frame(const elf_file& file) {
    return file.find_section(".debug_frame") || file.find_section(".zdebug_frame");
}

call_frames::call_frames(const elf_file& file, frame_section section)
    : register_count_(file.machine() == EM_X86_64 ? 17 : 33) {
    if (section == frame_section::eh_frame) {
        elf_ = file.open_handle();
        errno = 0;
        owned_table_ = {dwarf_getcfi_elf(elf_->get()), dwarf_cfi_end};
        table_ = owned_table_.get();
        if (!table_)
            fail_if_exhausted(errno, file.path());
    } else if (has_debug_frame(file)) {
        try {
            sections_ = plain_dwarf(file, {".debug_frame"}, workers{1});
            debug_ = sections_->open();
            table_ = dwarf_getcfi(debug_->dwarf.get());
        } catch (const error&) {
            table_ = nullptr; // Stacks end here, as they do where there is no such section.
        }
    }
}

std::optional<unwind_rule> call_frames::rule_at(u64 address) {
    Dwarf_Frame* frame = nullptr;
    errno = 0;
    if (!table_ || dwarf_cfi_addrframe(table_, address, &frame) != 0) {
        fail_if_exhausted(errno, "unwind rules");
        return std::nullopt;
    }
    const std::unique_ptr<void, void (*)(void*)> owner(frame, std::free);

    unwind_rule rule;
    const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal_frame);
    Dwarf_Op* cfa = nullptr;
    size_t count = 0;
    if (return_register < 0 || dwarf_frame_cfa(frame, &cfa, &count) != 0 || count == 0)
        return std::nullopt;
    rule.return_register = static_cast<u32>(return_register);
    if (count == 1 && cfa->atom == DW_OP_bregx) {
        rule.cfa_register = static_cast<u32>(cfa->number);
        rule.cfa_offset = static_cast<i64>(cfa->number2);
    } else {
        rule.cfa_expression = copy_of({cfa, count});
    }
    for (u32 number = 0; number < register_count_; ++number)
        add_register(frame, number, rule);
    if (rule.return_register >= register_count_)
        add_register(frame, rule.return_register, rule);
    return rule;
}

std::optional<unwind_rule> rule_in(const loose_eh_frame& section, u64 address) {
    const u16 machine = section.machine == processor::arm64   ? EM_AARCH64
                        : section.machine == processor::power ? EM_PPC64
                                                              : EM_X86_64;
    const section_bytes only{".eh_frame", section.bytes, section.address};
    const elf_file file(elf_around({&only, 1}, std::endian::native, machine), "a JIT's unwind rules");
    return call_frames(file, frame_section::eh_frame).rule_at(address);
}

} // namespace opsift
