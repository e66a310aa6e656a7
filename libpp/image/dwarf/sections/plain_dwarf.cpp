#include "libpp/image/dwarf/sections/plain_dwarf.h"

#include "libpp/image/dwarf/sections/relocate.h"
#include "libpp/image/elf/compression.h"
#include "libutil++/error.h"

#include <elfutils/libdw.h>

#include <algorithm>
#include <cerrno>

namespace opsift {
namespace {

std::string plain_name(const elf_section& section) {
    return section.name.starts_with(".zdebug") ? "." + section.name.substr(2) : section.name;
}

struct planned_section {
    std::string name;
    u64 size = 0;
    size_t offset = 0;
};

// The headers of a file with these sections, all zeros so far, whose offsets are filled in.
std::string lay_out(std::vector<planned_section>& sections, std::endian order, u16 machine) {
    std::string names(1, '\0');
    std::vector<Elf64_Shdr> headers(1);
    u64 end = sizeof(Elf64_Ehdr) + (sections.size() + 2) * sizeof(Elf64_Shdr);
    for (planned_section& section : sections) {
        headers.push_back({.sh_name = static_cast<u32>(names.size()),
                           .sh_type = SHT_PROGBITS,
                           .sh_offset = end,
                           .sh_size = section.size});
        names += section.name + '\0';
        section.offset = static_cast<size_t>(end);
        end += section.size;
    }
    headers.push_back({.sh_type = SHT_STRTAB, .sh_offset = end, .sh_size = names.size()});
    const u8 encoding = order == std::endian::big ? ELFDATA2MSB : ELFDATA2LSB;
    Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, encoding, EV_CURRENT},
                      .e_type = ET_DYN,
                      .e_machine = machine,
                      .e_version = EV_CURRENT,
                      .e_shoff = sizeof(Elf64_Ehdr),
                      .e_ehsize = sizeof(Elf64_Ehdr),
                      .e_shentsize = sizeof(Elf64_Shdr),
                      .e_shnum = static_cast<u16>(headers.size()),
                      .e_shstrndx = static_cast<u16>(headers.size() - 1)};

    std::string bytes;
    if (end > bytes.max_size() - names.size())
        throw std::bad_alloc();
    bytes.resize(static_cast<size_t>(end) + names.size());
    std::ranges::copy(names, bytes.end() - static_cast<std::ptrdiff_t>(names.size()));
    const auto store = [&](size_t offset, void* source, size_t size, Elf_Type type) {
        const Elf_Data from{.d_buf = source, .d_type = type, .d_version = EV_CURRENT, .d_size = size};
        Elf_Data to = from;
        to.d_buf = bytes.data() + offset;
        elf64_xlatetof(&to, &from, encoding);
    };
    store(0, &header, sizeof header, ELF_T_EHDR);
    store(sizeof header, headers.data(), headers.size() * sizeof(Elf64_Shdr), ELF_T_SHDR);
    return bytes;
}

std::unique_ptr<elf_file> unpack(const elf_file& file, std::initializer_list<std::string_view> names,
                                 workers pool) {
    // Of sections with one name the last counts: in a .dwo file each type unit has one before it.
    std::vector<const elf_section*> sources;
    for (const std::string_view name : names) {
        const elf_section* last = nullptr;
        for (const elf_section& section : file.sections())
            if (section.type != SHT_NOBITS && (section.flags & SHF_GROUP) == 0 && plain_name(section) == name)
                last = &section;
        if (last)
            sources.push_back(last);
    }
    std::ranges::stable_sort(sources, std::greater(), &elf_section::size);
    std::vector<planned_section> planned;
    planned.reserve(sources.size());
    for (const elf_section* source : sources)
        planned.push_back({plain_name(*source), packed_section(file, *source).size()});

    std::string bytes = lay_out(planned, file.order(), file.machine());
    parallel_for(pool, sources.size(), [&](size_t index) {
        const std::span<char> contents(bytes.data() + planned[index].offset, planned[index].size);
        packed_section(file, *sources[index]).unpack(contents);
        if (file.is_relocatable())
            relocate(file, *sources[index], contents);
    });
    return std::make_unique<elf_file>(std::move(bytes), file.path());
}

// The bytes of an ELF file that has nothing but these, since libdw reads only ELF files.
std::string elf_around(std::span<const section_bytes> sections, std::endian order, u16 machine) {
    std::vector<planned_section> planned;
    for (const section_bytes& section : sections)
        planned.push_back({std::string(section.name), section.bytes.size()});
    std::string bytes = lay_out(planned, order, machine);
    for (size_t index = 0; index < sections.size(); ++index)
        std::ranges::copy(sections[index].bytes, bytes.data() + planned[index].offset);
    return bytes;
}

} // namespace

bool has_dwarf(const elf_file& file) {
    return !file.bytes_of(".debug_info").empty() || !file.bytes_of(".zdebug_info").empty();
}

plain_dwarf::plain_dwarf(const elf_file& file, workers pool) : file_(&file) {
    if (file.is_relocatable() || std::ranges::any_of(file.sections(), &elf_section::is_compressed)) {
        unpacked_ = unpack(file,
                           {".debug_info", ".debug_abbrev", ".debug_str", ".debug_line_str", ".debug_line",
                            ".debug_str_offsets", ".debug_addr", ".debug_ranges", ".debug_rnglists"},
                           pool);
        file_ = unpacked_.get();
    }
}

plain_dwarf::plain_dwarf(const elf_file& file, std::initializer_list<std::string_view> names, workers pool)
    : unpacked_(unpack(file, names, pool)), file_(unpacked_.get()) {}

plain_dwarf::plain_dwarf(std::span<const section_bytes> sections, const elf_file& like)
    : unpacked_(std::make_unique<elf_file>(elf_around(sections, like.order(), like.machine()), like.path())),
      file_(unpacked_.get()) {}

dwarf_handle plain_dwarf::open() const {
    elf_handle elf = file_->open_handle();
    errno = 0;
    Dwarf* dwarf = dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr);
    if (!dwarf) {
        fail_if_exhausted(errno, file_->path());
        fail("{}: {}", file_->path(), dwarf_errmsg(-1));
    }
    return {std::move(elf), {dwarf, dwarf_end}};
}

} // namespace opsift
