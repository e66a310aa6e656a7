// Gives readers the segments and the call frame information of a binary.
#pragma once

#include "libpp/image/dwarf/sections/call_frames.h"
#include "libpp/image/dwarf/sections/plain_dwarf.h"
#include "libpp/image/find/binaries.h"
#include "libutil++/once.h"

#include <elf.h>

#include <algorithm>

namespace opsift {

// lld and mold describe no PLT entries, nor does any linker for arm64. Once bound, they only jump.
inline unwind_rule stub_rule(processor machine) {
    if (machine == processor::arm64)
        return {.cfa_register = 31, .return_register = 30};
    if (machine == processor::power)
        return {.cfa_register = 1, .return_register = 65};
    return {.cfa_register = 7, .cfa_offset = 8, .saved = {{16, -8}}, .return_register = 16};
}

class elf_program : public program {
public:
    // `found` has an ELF file. Both arguments must outlive this.
    elf_program(const binaries& files, const binary& found)
        : files_(files), binary_(found), file_(*found.elf) {}

    std::span<const program_segment> segments() const override { return file_.segments(); }

    processor machine() const override {
        if (file_.machine() == EM_PPC64 || file_.machine() == EM_PPC)
            return processor::power;
        if (file_.is_64_bit() && file_.machine() == EM_X86_64)
            return processor::x86_64;
        return file_.is_64_bit() && file_.machine() == EM_AARCH64 ? processor::arm64 : processor::other;
    }

    std::string_view bytes_at(u64 offset, u64 size) const override { return file_.bytes(offset, size); }

    std::optional<unwind_rule> rule_at(u64 offset) const override {
        const auto segment = std::ranges::find_if(file_.segments(), [&](const program_segment& each) {
            return offset - each.offset < each.file_size;
        });
        if (segment == file_.segments().end())
            return std::nullopt;
        const u64 address = offset - segment->offset + segment->address;

        if (auto rule = rule_in(eh_frame_.get([&] { return frame_table(file_); }), address))
            return rule;
        if (is_in_plt(address))
            return stub_rule(machine());
        return rule_in(debug_frame_.get([&] { return read_debug_frame(); }), address);
    }

private:
    frame_table read_debug_frame() const {
        const auto has_section = [](const elf_file* file) {
            return file && (file->find_section(".debug_frame") || file->find_section(".zdebug_frame"));
        };
        const elf_file* file = has_section(&file_) ? &file_ : files_.debug_file(binary_, downloads::yes);
        try {
            if (has_section(file))
                unpacked_ = plain_dwarf(*file, {".debug_frame"}, workers{1});
        } catch (const error&) {
            unpacked_.reset(); // Stacks end here, as they do where there is no such section.
        }
        frame_section section =
            unpacked_ ? frame_section_of(unpacked_->file(), ".debug_frame") : frame_section();
        section.is_64_bit = file_.is_64_bit();
        return frame_table(section);
    }

    bool is_in_plt(u64 address) const {
        return std::ranges::any_of(file_.sections(), [&](const elf_section& section) {
            return address - section.address < section.size && section.name.starts_with(".plt");
        });
    }

    const binaries& files_;
    const binary& binary_;
    const elf_file& file_;
    once<frame_table> eh_frame_;
    once<frame_table> debug_frame_;
    mutable std::optional<plain_dwarf> unpacked_; // for debug_frame_
};

} // namespace opsift
