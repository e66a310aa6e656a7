// The symbol and relocation tables of an ELF file, read in place. libelf would convert or copy a whole
// table, and take a call an entry; a large program has hundreds of thousands.
#pragma once

#include "libpp/image/elf/elf_file.h"
#include "libutil++/byte_cursor.h"

#include <elf.h>

namespace opsift {

struct elf_symbol {
    u64 value = 0;
    u64 size = 0;
    const char* name = "";                // not yet touched, since names are most of a table's pages
    const elf_section* section = nullptr; // null if it is undefined, absolute or common
    u8 type = 0;                          // STT_*
    u8 binding = 0;                       // STB_*
    bool is_named = false;
};

class elf_symbol_table {
public:
    // Empty if `table` is null or is no symbol table.
    elf_symbol_table(const elf_file& file, const elf_section* table);

    size_t size() const { return count_; }

    elf_symbol operator[](size_t index) const {
        const char* at = entries_ + index * (is_64_bit_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
        elf_symbol symbol;
        symbol.value = is_64_bit_ ? load<u64>(at + 8, order_) : load<u32>(at + 4, order_);
        symbol.size = is_64_bit_ ? load<u64>(at + 16, order_) : load<u32>(at + 8, order_);
        const auto info = static_cast<u8>(at[is_64_bit_ ? 4 : 12]);
        symbol.type = ELF64_ST_TYPE(info);
        symbol.binding = ELF64_ST_BIND(info);
        if (const auto name = load<u32>(at, order_); name != 0 && name < names_.size()) {
            symbol.name = names_.data() + name;
            symbol.is_named = true;
        }
        u32 section = load<u16>(at + (is_64_bit_ ? 6 : 14), order_);
        if (section >= SHN_LORESERVE)
            section = section == SHN_XINDEX && index < large_indexes_.size() / 4
                          ? load<u32>(large_indexes_.data() + 4 * index, order_)
                          : 0;
        if (section != SHN_UNDEF && section < sections_.size())
            symbol.section = &sections_[section];
        return symbol;
    }

private:
    std::span<const elf_section> sections_;
    bool is_64_bit_;
    std::endian order_;
    const char* entries_ = nullptr;
    size_t count_ = 0;
    std::string_view names_; // ends in a NUL
    std::string_view large_indexes_;
};

struct elf_relocation {
    u64 place = 0;
    u32 type = 0;
    u32 symbol = 0;
    std::optional<u64> addend; // without it, the addend is what the place holds
};

class elf_relocation_table {
public:
    // Empty if the section holds no relocations.
    elf_relocation_table(const elf_file& file, const elf_section& table);

    size_t size() const { return entries_.size() / entry_size_; }
    elf_relocation operator[](size_t index) const;
    const elf_symbol_table& symbols() const { return symbols_; }

private:
    const elf_file* file_;
    bool has_addends_;
    size_t entry_size_;
    std::string_view entries_;
    elf_symbol_table symbols_;
};

// A word of the file's class.
inline u64 load_word(const char* at, const elf_file& file) {
    return file.is_64_bit() ? load<u64>(at, file.order()) : load<u32>(at, file.order());
}

} // namespace opsift
