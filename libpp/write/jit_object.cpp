#include "libpp/write/jit_object.h"

#include "libutil++/error.h"

#include <elf.h>

#include <bit>
#include <cstring>
#include <vector>

namespace opsift {
namespace {

// Readers take one table for the names of both sections and symbols.
class string_table {
public:
    u32 add(std::string_view name) {
        const auto start = static_cast<u32>(bytes_.size());
        bytes_.append(name).push_back('\0');
        return start;
    }

    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_ = std::string(1, '\0');
};

template <class T>
std::string_view bytes_of(const T* items, size_t count) {
    return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

Elf64_Ehdr file_header(size_t sections) {
    Elf64_Ehdr header{.e_type = ET_EXEC,
                      .e_machine = EM_NONE,
                      .e_version = EV_CURRENT,
                      .e_shoff = sizeof(Elf64_Ehdr),
                      .e_ehsize = sizeof(Elf64_Ehdr),
                      .e_shentsize = sizeof(Elf64_Shdr),
                      .e_shnum = static_cast<u16>(sections),
                      .e_shstrndx = static_cast<u16>(sections - 1)};
    std::memcpy(header.e_ident, ELFMAG, SELFMAG);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    header.e_ident[EI_VERSION] = EV_CURRENT;
    return header;
}

} // namespace

std::string make_jit_object(const std::map<u64, std::string_view>& names) {
    string_table strings;
    std::vector<Elf64_Shdr> sections(1);
    std::vector<Elf64_Sym> symbols(1);
    std::string_view last_name;
    for (const auto& [address, name] : names) {
        const bool starts_section = sections.size() == 1 || address >> 32 != sections.back().sh_addr >> 32;
        if (starts_section)
            sections.push_back({.sh_name = strings.add(fmt::format(".text.{}", sections.size() - 1)),
                                .sh_type = SHT_NOBITS,
                                .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                .sh_addr = address,
                                .sh_addralign = 1});
        if (starts_section || name != last_name)
            symbols.push_back({.st_name = strings.add(name),
                               .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                               .st_shndx = static_cast<u16>(sections.size() - 1),
                               .st_value = address});
        last_name = name;
        sections.back().sh_size = address - sections.back().sh_addr + 1;
        symbols.back().st_size = address - symbols.back().st_value + 1;
    }
    if (sections.size() + 2 >= SHN_LORESERVE)
        fail("named code is scattered over {} regions, which is more than a session can describe",
             sections.size());

    const size_t symbols_at = sizeof(Elf64_Ehdr) + (sections.size() + 2) * sizeof(Elf64_Shdr);
    const std::string_view symbol_bytes = bytes_of(symbols.data(), symbols.size());
    sections.push_back({.sh_name = strings.add(".symtab"),
                        .sh_type = SHT_SYMTAB,
                        .sh_offset = symbols_at,
                        .sh_size = symbol_bytes.size(),
                        .sh_link = static_cast<u32>(sections.size() + 1),
                        .sh_info = 1,
                        .sh_addralign = 8,
                        .sh_entsize = sizeof(Elf64_Sym)});
    sections.push_back({.sh_name = strings.add(".strtab"),
                        .sh_type = SHT_STRTAB,
                        .sh_offset = symbols_at + symbol_bytes.size(),
                        .sh_size = strings.bytes().size(),
                        .sh_addralign = 1});

    const Elf64_Ehdr header = file_header(sections.size());
    return std::string(bytes_of(&header, 1))
        .append(bytes_of(sections.data(), sections.size()))
        .append(symbol_bytes)
        .append(strings.bytes());
}

} // namespace opsift
