// One unit's line program, in DWARF 2 to 5.
//
// libdw allocates and sorts a large record for every row and keeps them all until its handle is closed.
// Here a unit's rows go into a reused array of 16 bytes a row.
#pragma once

#include "libpp/image/elf/elf_file.h"
#include "libpp/model/address_range.h"
#include "libutil++/byte_cursor.h"

namespace opsift {

struct line_row {
    u64 address;
    u32 file;
    u32 line;
};

// Rows with rising addresses; each reaches to the next, and the last to `end`.
struct line_sequence : address_range {
    size_t first_row = 0;
    size_t end_row = 0;
};

// What a program comes to. Each thread has one to reuse, so no two share a cache line.
struct alignas(64) decoded_lines {
    std::vector<line_row> rows;
    std::vector<line_sequence> sequences;
    bool has_discriminators = false; // set it to get them
    std::vector<u32> discriminators; // by row
};

// The sections that line programs are read from.
struct line_sections {
    explicit line_sections(const elf_file& plain);

    const elf_file* file;
    std::string_view programs;
    std::string_view line_strings;
    std::string_view strings;
};

// Throws where the program is damaged.
class line_program {
public:
    // Reads the header.
    line_program(const line_sections& sections, u64 offset);

    // Where the next program starts.
    u64 end() const { return end_; }
    // The directory of compilation, which tables before DWARF 5 leave to their unit: empty in those.
    std::string_view directory() const { return directories_.empty() ? "" : directories_[0].name; }

    size_t file_count() const { return files_.size(); }
    // A file joined to its directory and the unit's, and not tidied. Empty if there is no such file.
    std::string file_path(u64 index, std::string_view unit_directory) const;
    // The 16 bytes of its MD5 sum; empty if the table has none.
    std::string_view file_checksum(u64 index) const { return files_[index].checksum; }

    // Replaces the contents of `lines`. Of rows that share an address, only the last is kept.
    void run(decoded_lines& lines);

private:
    struct entry {
        std::string_view name;
        u64 directory = 0;
        std::string_view checksum;
    };

    template <bool KeepsDiscriminators>
    void run_opcodes(decoded_lines& lines);
    void read_old_tables(byte_cursor& header);
    void read_old_file(byte_cursor& in, std::string_view name);
    std::vector<entry> read_table(byte_cursor& header, const line_sections& sections) const;

    byte_cursor code_;
    u64 end_ = 0;
    u64 offset_size_ = 4;
    u8 instruction_size_ = 1;
    int line_base_ = 0;
    u8 line_range_ = 1;
    u8 opcode_base_ = 1;
    std::string_view operand_counts_;
    std::vector<entry> directories_;
    std::vector<entry> files_;
};

} // namespace opsift
