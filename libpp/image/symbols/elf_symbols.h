// Which symbols of a binary and its debug file count, and what each covers.
#pragma once

#include "libpp/image/elf/elf_tables.h"
#include "libpp/image/symbols/symbol_table.h"
#include "libutil++/string_pool.h"

#include <functional>

namespace opsift {

class go_table;

enum class symbol_set {
    code,
    code_and_unwind_entries, // with sub_ADDRESS for the functions that have no symbol
    data,                    // objects and functions, each within its size
};

// Borrows names from the files, which must outlive it.
class elf_symbols {
public:
    // `debug_file` and `mini_debug_file` may be null, and so may what `go_functions` returns. That is called
    // only if there is no symbol table.
    elf_symbols(const elf_file& binary, const elf_file* debug_file, const elf_file* mini_debug_file,
                symbol_set kind, const std::function<const go_table*()>& go_functions);

    const symbol_table& table() const { return table_; }

    // The source file that the symbol table gives for a local symbol; empty for others.
    std::string_view source_file(const table_symbol& symbol) const;

    // As opposed to a label, which may lie inside one.
    bool is_function(const table_symbol& symbol) const;

private:
    struct read_table {
        u32 first_ordinal;
        elf_symbol_table entries;
    };
    struct file_symbol {
        u32 ordinal;
        const char* name;
    };

    void read(const elf_file& file, u32 table_type);
    void add_code(const elf_file& file, elf_symbol& symbol, bool is_dynamic);
    void add_data(const elf_symbol& symbol);
    void add(const elf_symbol& symbol, u64 size, bool has_true_size);
    void invent(u64 address, u64 size, std::string_view name);
    void add_go_functions(const go_table& table);
    void add_unwind_entries();
    bool may_lack_exports() const;
    void add_missing_exports(const elf_file* mini_debug_file);
    void make_table();
    void stop_at_unnamed_functions();
    elf_symbol entry_of(const table_symbol& symbol) const;
    bool follow_descriptor(const elf_file& file, elf_symbol& symbol);

    const elf_file& binary_;
    symbol_set kind_;
    std::vector<table_symbol> found_;
    u32 next_ordinal_ = 0;
    std::vector<read_table> tables_;
    std::vector<file_symbol> files_;
    string_pool invented_names_;
    symbol_table table_;
};

// The address of the symbol of that name in .symtab.
std::optional<u64> find_symbol_address(const elf_file& file, std::string_view name);

} // namespace opsift
