#include "libpp/image/elf/elf_tables.h"

namespace opsift {
namespace {

const elf_section* linked_section(const elf_file& file, const elf_section& section) {
    return section.link < file.sections().size() ? &file.sections()[section.link] : nullptr;
}

bool holds_relocations(const elf_section& section) {
    return section.type == SHT_RELA || section.type == SHT_REL;
}

} // namespace

elf_symbol_table::elf_symbol_table(const elf_file& file, const elf_section* table)
    : sections_(file.sections()), is_64_bit_(file.is_64_bit()), order_(file.order()) {
    if (!table || (table->type != SHT_SYMTAB && table->type != SHT_DYNSYM))
        return;
    const std::string_view entries = file.bytes(*table);
    entries_ = entries.data();
    count_ = entries.size() / (is_64_bit_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    if (const elf_section* names = linked_section(file, *table)) {
        names_ = file.bytes(*names);
        names_ = names_.substr(0, names_.rfind('\0') + 1);
    }
    if (const elf_section* indexes = file.find_section(SHT_SYMTAB_SHNDX);
        indexes && linked_section(file, *indexes) == table)
        large_indexes_ = file.bytes(*indexes);
}

elf_relocation_table::elf_relocation_table(const elf_file& file, const elf_section& table)
    : file_(&file), has_addends_(table.type == SHT_RELA),
      entry_size_((file.is_64_bit() ? 8 : 4) * (has_addends_ ? 3 : 2)),
      entries_(holds_relocations(table) ? file.bytes(table) : std::string_view()),
      symbols_(file, holds_relocations(table) ? linked_section(file, table) : nullptr) {}

elf_relocation elf_relocation_table::operator[](size_t index) const {
    const bool is_64_bit = file_->is_64_bit();
    const size_t word = is_64_bit ? 8 : 4;
    const char* at = entries_.data() + index * entry_size_;
    const u64 info = load_word(at + word, *file_);
    return {load_word(at, *file_), static_cast<u32>(is_64_bit ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info)),
            static_cast<u32>(is_64_bit ? ELF64_R_SYM(info) : ELF32_R_SYM(info)),
            has_addends_ ? std::optional(load_word(at + 2 * word, *file_)) : std::nullopt};
}

} // namespace opsift
