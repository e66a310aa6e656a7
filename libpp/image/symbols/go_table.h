// The table in which Go's runtime looks up functions and lines (.gopclntab), and which -ldflags="-s -w" and
// strip therefore leave. Go 1.16 and later.
#pragma once

#include "libpp/image/dwarf/unit_files.h"
#include "libpp/image/elf/elf_file.h"

#include <memory>
#include <span>
#include <vector>

namespace opsift {

// Borrows the file. Any thread may call it.
class go_table {
public:
    struct function {
        u64 address = 0;
        u64 size = 0;
        const char* name = "";
        u32 files = 0; // these two are offsets of tables of values by address
        u32 lines = 0;
        u32 unit = 0; // where its files start in the list of all units' files
    };

    // Null if Go did not link the file. Throws if it did, and the table is damaged or of an unknown kind.
    static std::unique_ptr<go_table> open(const elf_file& file);

    // By address.
    std::span<const function> functions() const { return functions_; }

    // Leaves those that it does not know as they are.
    void find_lines(std::span<const u64> addresses, std::span<source_line> lines,
                    const file_keeper& keep) const;

private:
    class reader;

    std::string_view file_name(u32 unit, u32 number) const;

    std::endian order_ = std::endian::native;
    u8 quantum_ = 1; // the unit of steps in addresses
    std::string_view unit_files_;
    std::string_view file_names_;
    std::string_view values_;
    std::vector<function> functions_;
};

} // namespace opsift
