// With -gsplit-dwarf a program keeps only a skeleton of each unit, and its line table. The tree of entries
// is in a .dwo file, and refers to addresses by their place in the program's .debug_addr.
//
// libdw would join the two, but seeks the file on the host only, and not under a root or in an archive.
// So we open it, and resolve its addresses, ourselves.
#pragma once

#include "libpp/image/dwarf/entries.h"
#include "libpp/image/dwarf/sections/debug_package.h"

namespace opsift {

// Empty unless the unit is a skeleton.
std::string split_file_name(Dwarf_Die& unit);

class split_unit {
public:
    // The skeleton's other half, or null if it is not there. `program` has the skeleton's plain sections.
    static std::unique_ptr<split_unit> open(Dwarf_Die& skeleton, const elf_file& program,
                                            const std::vector<std::string>& paths);
    static std::unique_ptr<split_unit> open(Dwarf_Die& skeleton, const elf_file& program,
                                            const debug_package& package);

    split_unit(plain_dwarf sections, const elf_file& program);

    Dwarf_Die root() const { return root_; }

    // Replaces `ranges` with the code of one of its entries.
    void read_ranges(Dwarf_Die& entry, std::vector<address_range>& ranges) const;

private:
    bool join(Dwarf_Die& skeleton);
    u64 address(u64 index) const;
    void read_list(u64 offset, bool is_index, std::vector<address_range>& ranges) const;
    void read_old_list(u64 offset, std::vector<address_range>& ranges) const;

    const elf_file& program_;
    plain_dwarf plain_;
    const elf_file& file_;
    dwarf_handle handle_;
    std::string_view addresses_;
    Dwarf_Die root_{};
    u16 version_ = 0;
    u8 address_size_ = 0;
    u8 offset_size_ = 0;
    u64 first_address_ = 0; // its offset in .debug_addr
    u64 first_list_ = 0;    // its offset in .debug_ranges
    u64 base_address_ = 0;
};

} // namespace opsift
