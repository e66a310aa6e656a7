// The call frame information in one section of an ELF file, as rules that an unwinder can keep.
#pragma once

#include "libpp/image/dwarf/sections/plain_dwarf.h"
#include "libpp/model/programs.h"

#include <memory>
#include <optional>

struct Dwarf_CFI_s;

namespace opsift {

enum class frame_section : u8 { eh_frame, debug_frame };

bool has_debug_frame(const elf_file& file);

// For one thread at a time. The file must outlive it. A section that is missing or damaged has no rules.
class call_frames {
public:
    call_frames(const elf_file& file, frame_section section);

    std::optional<unwind_rule> rule_at(u64 address);

private:
    u32 register_count_;
    std::optional<elf_handle> elf_;
    std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> owned_table_{nullptr, nullptr};
    std::optional<plain_dwarf> sections_;
    std::optional<dwarf_handle> debug_;
    Dwarf_CFI_s* table_ = nullptr;
};

// Nothing if the section has no rule for the address, or is damaged.
std::optional<unwind_rule> rule_in(const loose_eh_frame& section, u64 address);

} // namespace opsift
