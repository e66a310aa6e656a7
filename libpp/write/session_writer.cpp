#include "libpp/write/session_writer.h"

#include "libpp/write/folders.h"
#include "libutil++/error.h"

#include <elf.h>

#include <cstring>

namespace opsift {
namespace {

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

std::string file_part(std::string_view absolute_path) {
    return fmt::format("{{root}}{}", absolute_path);
}

std::string module_part(std::string_view bare_name) {
    return fmt::format("{{kern}}/{}", bare_name);
}

std::string anonymous_part(std::string_view label, i32 tgid, u64 first, u64 last) {
    return fmt::format("{{anon:{}}}/{}.{:#x}.{:#x}", label, tgid, first, last);
}

std::string sample_path::text() const {
    // operf prints the count and the mask as signed numbers.
    return fmt::format("{}/{{dep}}/{}{}{}/{}.{}.{}.{}.{}.{}", app, image, callee.empty() ? "" : "/{cg}/",
                       callee, event, static_cast<i32>(count), static_cast<i32>(unit_mask), id_text(tgid),
                       id_text(tid), id_text(cpu));
}

std::string make_jit_object(const std::map<u64, std::string_view>& names) {
    // Readers take one table for the names of both sections and symbols.
    std::string strings(1, '\0');
    const auto add_name = [&](std::string_view name) {
        const auto start = static_cast<u32>(strings.size());
        strings.append(name).push_back('\0');
        return start;
    };
    std::vector<Elf64_Shdr> sections(1);
    std::vector<Elf64_Sym> symbols(1);
    std::string_view last_name;
    for (const auto& [address, name] : names) {
        const bool starts_section = sections.size() == 1 || address >> 32 != sections.back().sh_addr >> 32;
        if (starts_section)
            sections.push_back({.sh_name = add_name(fmt::format(".text.{}", sections.size() - 1)),
                                .sh_type = SHT_NOBITS,
                                .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                .sh_addr = address,
                                .sh_addralign = 1});
        if (starts_section || name != last_name)
            symbols.push_back({.st_name = add_name(name),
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
    sections.push_back({.sh_name = add_name(".symtab"),
                        .sh_type = SHT_SYMTAB,
                        .sh_offset = symbols_at,
                        .sh_size = symbol_bytes.size(),
                        .sh_link = static_cast<u32>(sections.size() + 1),
                        .sh_info = 1,
                        .sh_addralign = 8,
                        .sh_entsize = sizeof(Elf64_Sym)});
    sections.push_back({.sh_name = add_name(".strtab"),
                        .sh_type = SHT_STRTAB,
                        .sh_offset = symbols_at + symbol_bytes.size(),
                        .sh_size = strings.size(),
                        .sh_addralign = 1});

    const Elf64_Ehdr header = file_header(sections.size());
    return std::string(bytes_of(&header, 1))
        .append(bytes_of(sections.data(), sections.size()))
        .append(symbol_bytes)
        .append(strings);
}

session_writer::session_writer(const std::string& folder, std::string_view session, machine_abi abi)
    : samples_(fmt::format("{}/samples/{}", folder, session)), abi_(std::move(abi)) {
    make_folders(samples_);
    write_below(folder, "abi", abi_.text());
}

std::string session_writer::write(const sample_path& path, const sample_table& table) const {
    return write(path.text(), encode_sample_table(table, abi_));
}

std::string session_writer::write(std::string_view relative, std::string_view bytes) const {
    return write_below(samples_, relative, bytes);
}

} // namespace opsift
