#include "libpp/image/elf/elf_file.h"

#include "libpp/image/elf/build_id.h"
#include "libpp/image/elf/compression.h"
#include "libutil++/error.h"

#include <gelf.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace opsift {
namespace {

// Smaller files are read: that is faster, and a JIT can leave more of them than a process may have mappings.
constexpr size_t longest_section_name = 255;

// libelf does not say which of its errors are for want of memory, but malloc does. Clear errno first.
[[noreturn]] void fail_in_libelf(const std::string& where) {
    fail_if_exhausted(errno, where);
    fail("{}: {}", where, elf_errmsg(-1));
}

std::vector<elf_section> read_sections(Elf* handle, const std::string& path) {
    size_t count = 0;
    size_t names = 0;
    if (elf_getshdrnum(handle, &count) != 0 || elf_getshdrstrndx(handle, &names) != 0)
        fail_in_libelf(path);
    std::vector<elf_section> sections;
    sections.reserve(count);
    for (size_t index = 0; index < count; ++index) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(handle, index), &header))
            fail_in_libelf(fmt::format("{}: section {}", path, index));
        sections.push_back({{},
                            header.sh_type,
                            header.sh_link,
                            header.sh_info,
                            header.sh_flags,
                            header.sh_addr,
                            header.sh_offset,
                            header.sh_size,
                            header.sh_addralign,
                            header.sh_entsize});
        // libelf would decompress the names in place, and our bytes cannot be written.
        GElf_Shdr table;
        if (gelf_getshdr(elf_getscn(handle, names), &table) && (table.sh_flags & SHF_COMPRESSED) == 0)
            if (const char* name = elf_strptr(handle, names, header.sh_name))
                sections.back().name.assign(name, strnlen(name, longest_section_name));
    }
    return sections;
}

whole_file content_of(const regular_file& file) {
    const std::string& path = file.path();
    const bool is_packed = path.ends_with(".ko.gz") || path.ends_with(".ko.xz") || path.ends_with(".ko.zst");
    return is_packed ? whole_file(unpack_file(read_file(file), path)) : whole_file(file);
}

} // namespace

bool elf_section::is_code() const {
    return (flags & SHF_EXECINSTR) != 0;
}

bool elf_section::is_compressed() const {
    return (flags & SHF_COMPRESSED) != 0 || name.starts_with(".zdebug");
}

elf_file::elf_file(const regular_file& file)
    : path_(file.path()), content_(content_of(file)), bytes_(content_.bytes()) {
    read_headers();
}

elf_file::elf_file(std::string bytes, std::string path)
    : path_(std::move(path)), content_(std::move(bytes)), bytes_(content_.bytes()) {
    read_headers();
}

elf_handle elf_file::open_handle() const {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    errno = 0;
    elf_handle handle(elf_memory(const_cast<char*>(bytes_.data()), bytes_.size()), elf_end);
    if (!handle)
        fail_if_exhausted(errno, path_);
    if (!handle || elf_kind(handle.get()) != ELF_K_ELF)
        fail("{}: not an ELF file", path_);
    return handle;
}

void elf_file::read_headers() {
    const elf_handle handle = open_handle();
    errno = 0;
    GElf_Ehdr header;
    if (!gelf_getehdr(handle.get(), &header))
        fail_in_libelf(path_);
    is_64_bit_ = header.e_ident[EI_CLASS] == ELFCLASS64;
    order_ = header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little;
    machine_ = header.e_machine;
    flags_ = header.e_flags;
    is_relocatable_ = header.e_type == ET_REL;
    is_position_independent_ = header.e_type == ET_DYN;

    if (header.e_shoff != 0) {
        sections_ = read_sections(handle.get(), path_);
        if (sections_.empty())
            fail("{}: cut short: its section headers are missing", path_);
    }
    for (const elf_section& section : sections_)
        if (section.type == SHT_NOTE && build_id_.empty())
            build_id_ = build_id_in_notes(bytes(section), order_, section.alignment);

    size_t count = 0;
    elf_getphdrnum(handle.get(), &count);
    GElf_Phdr entry;
    for (size_t index = 0; index < count && gelf_getphdr(handle.get(), static_cast<int>(index), &entry);
         ++index)
        if (entry.p_type == PT_LOAD)
            segments_.push_back(
                {entry.p_offset, entry.p_vaddr, entry.p_filesz, entry.p_memsz, (entry.p_flags & PF_X) != 0});
        else if (entry.p_type == PT_GNU_EH_FRAME)
            frame_index_ = {entry.p_offset, entry.p_vaddr, entry.p_filesz};
        else if (entry.p_type == PT_NOTE && build_id_.empty())
            build_id_ = build_id_in_notes(bytes(entry.p_offset, entry.p_filesz), order_, entry.p_align);
}

const elf_section* elf_file::find_section(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &elf_section::name);
    return found == sections_.end() ? nullptr : &*found;
}

const elf_section* elf_file::find_section(u32 type) const {
    const auto found = std::ranges::find(sections_, type, &elf_section::type);
    return found == sections_.end() ? nullptr : &*found;
}

std::string_view elf_file::bytes(u64 offset, u64 size) const {
    if (offset >= bytes_.size())
        return {};
    return bytes_.substr(offset, std::min<u64>(size, bytes_.size() - offset));
}

std::string_view elf_file::bytes(const elf_section& section) const {
    return section.type == SHT_NOBITS ? std::string_view() : bytes(section.offset, section.size);
}

std::string_view elf_file::bytes_of(std::string_view section_name) const {
    const elf_section* section = find_section(section_name);
    return section ? bytes(*section) : std::string_view();
}

std::string_view elf_file::bytes_at(u64 address, u64 size) const {
    for (const elf_section& section : sections_) {
        const std::string_view stored = bytes(section);
        if (is_placed(section) && address - section.address < stored.size())
            return stored.substr(address - section.address, std::min<u64>(size, stored.size()));
    }
    return {};
}

std::string_view elf_file::loaded_from(u64 address) const {
    for (const program_segment& segment : segments_)
        if (const u64 within = address - segment.address; within < segment.file_size)
            return bytes(segment.offset + within, segment.file_size - within);
    return {};
}

const elf_section* elf_file::code_section_at(u64 address) const {
    for (const elf_section& section : sections_)
        if (section.is_code() && address - section.address < section.size &&
            (!is_relocatable_ || is_placed(section)))
            return &section;
    return nullptr;
}

bool elf_file::is_placed(const elf_section& section) {
    return ((section.flags & SHF_ALLOC) != 0 || section.is_code()) &&
           (section.address != 0 || section.name == ".text");
}

} // namespace opsift
