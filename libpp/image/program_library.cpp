#include "libpp/image/program_library.h"

#include "libpp/image/dwarf/sections/call_frames.h"
#include "libpp/image/elf/elf_file.h"

#include <elf.h>

#include <algorithm>

namespace opsift {
namespace {

// lld and mold describe no PLT entries, nor does any linker for arm64. Once bound, they only jump.
unwind_rule stub_rule(processor machine) {
    if (machine == processor::arm64)
        return {.cfa_register = 31, .return_register = 30};
    if (machine == processor::power)
        return {.cfa_register = 1, .return_register = 65};
    return {.cfa_register = 7, .cfa_offset = 8, .saved = {{16, -8}}, .return_register = 16};
}

class elf_program : public program {
public:
    elf_program(const elf_file& file, image entry, image_library& images)
        : file_(file), image_(std::move(entry)), images_(images) {}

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

        const std::lock_guard lock(mutex_);
        if (!eh_frame_)
            eh_frame_.emplace(file_, frame_section::eh_frame);
        if (std::optional<unwind_rule> rule = eh_frame_->rule_at(address))
            return rule;
        if (is_in_plt(address))
            return stub_rule(machine());
        if (!debug_frame_) {
            const elf_file* separate = has_debug_frame(file_) ? nullptr : images_.debug_file_of(image_);
            debug_frame_.emplace(separate ? *separate : file_, frame_section::debug_frame);
        }
        return debug_frame_->rule_at(address);
    }

private:
    bool is_in_plt(u64 address) const {
        return std::ranges::any_of(file_.sections(), [&](const elf_section& section) {
            return address - section.address < section.size && section.name.starts_with(".plt");
        });
    }

    const elf_file& file_;
    image image_;
    image_library& images_;
    mutable std::mutex mutex_;
    mutable std::optional<call_frames> eh_frame_;
    mutable std::optional<call_frames> debug_frame_;
};

} // namespace

const program* program_library::program_of(const image& wanted) {
    // A reader may learn more of the reason later, so the warning is left to whoever names the samples.
    const elf_file* file = images_.is_withheld(wanted) ? nullptr : images_.elf_of(wanted);
    if (!file)
        return nullptr;
    const std::lock_guard lock(mutex_);
    std::unique_ptr<program>& known = programs_[file];
    if (!known)
        known = std::make_unique<elf_program>(*file, wanted, images_);
    return known.get();
}

std::optional<unwind_rule> program_library::rule_in(const loose_eh_frame& section, u64 address) {
    return opsift::rule_in(section, address);
}

std::optional<std::string> program_library::find_side_file(const std::string& recorded_path,
                                                           const std::string& archive) {
    return images_.find_recorded(recorded_path, archive);
}

} // namespace opsift
