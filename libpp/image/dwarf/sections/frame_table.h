// The entries of .eh_frame and .debug_frame, each of which describes one function, and their index by
// address. Stripping leaves .eh_frame in place, so it also tells where the functions of any binary are.
#pragma once

#include "libpp/image/elf/elf_file.h"
#include "libpp/model/address_range.h"
#include "libutil++/byte_cursor.h"

#include <optional>

namespace opsift {

// It borrows its bytes.
struct frame_section {
    std::string_view bytes;
    u64 address = 0;
    std::endian order = std::endian::native;
    bool is_64_bit = true;
    bool is_debug_frame = false;

    // An address in one of the DW_EH_PE encodings. `in` reads a part of the section.
    u64 read_address(byte_cursor& in, u8 encoding) const;
};

// The section of that name, or an empty one.
frame_section frame_section_of(const elf_file& file, std::string_view name);

// What the entries of many functions share: a CIE.
struct common_frame_entry {
    u64 code_factor = 1;
    i64 data_factor = 1;
    u32 return_register = 0;
    u8 address_encoding = 0;
    bool has_augmentation_data = false;
    bool is_signal_frame = false;
    std::string_view instructions;
};

// An FDE.
struct frame_entry {
    common_frame_entry common;
    address_range code;
    std::string_view instructions;
};

// Any thread may call it. Entries that are damaged, and those that cannot be reached past them, are not
// there.
class frame_table {
public:
    // Goes through all entries.
    explicit frame_table(const frame_section& section);
    // Of .eh_frame. It reads nothing yet, if the linker has left an index. The file must outlive it.
    explicit frame_table(const elf_file& file);

    const frame_section& section() const { return section_; }
    std::optional<frame_entry> entry_at(u64 address) const;
    // Where the functions start, in rising order.
    std::vector<u64> starts() const;

private:
    struct indexed {
        u64 start;
        u64 position; // of its entry
    };

    void index_all();
    size_t size() const;
    indexed operator[](size_t index) const;

    frame_section section_;
    std::vector<indexed> own_index_;
    std::string_view linkers_index_;
    u64 linkers_origin_ = 0;
};

// In the order of .eh_frame.
std::vector<address_range> find_function_bounds(const elf_file& file);

} // namespace opsift
