// The source files of whichever units some entries lie in. Link-time optimisation and dwz put a function's
// declaration in another unit than its code.
#pragma once

#include "libpp/image/dwarf/entries.h"
#include "libpp/image/dwarf/sections/plain_dwarf.h"
#include "libpp/image/dwarf/unit_files.h"

#include <dwarf.h>

#include <map>
#include <memory>
#include <optional>

namespace opsift {

// `shared` is what dwz moved out of the file that `handle` is of. Borrows its arguments.
class other_units {
public:
    other_units(const line_sections& own, const std::optional<plain_dwarf>& shared, Dwarf* handle,
                const file_keeper& keep)
        : own_(own), shared_(shared), handle_(handle), keep_(keep) {}

    source_line at(Dwarf_Die& entry, u64 file, u32 line) {
        const auto [known, is_new] = tables_.try_emplace(entry.cu);
        Dwarf_Die root;
        if (is_new && dwarf_diecu(&entry, &root, nullptr, nullptr))
            if (const std::optional<u64> offset = number_of(root, DW_AT_stmt_list)) {
                const bool is_shared = shared_ && dwarf_cu_getdwarf(entry.cu) != handle_;
                known->second = std::make_unique<table>(is_shared ? line_sections(shared_->file()) : own_,
                                                        *offset, text_of(root, DW_AT_comp_dir), keep_);
            }
        return known->second ? known->second->files.at(file, line) : source_line();
    }

private:
    struct table {
        table(const line_sections& sections, u64 offset, std::string_view directory, const file_keeper& keep)
            : program(sections, offset), files(program, directory, keep) {}

        line_program program;
        unit_files files;
    };

    const line_sections& own_;
    const std::optional<plain_dwarf>& shared_;
    Dwarf* handle_;
    const file_keeper& keep_;
    std::map<Dwarf_CU*, std::unique_ptr<table>> tables_;
};

} // namespace opsift
