// Source lines and inlined calls from one file's DWARF.
//
// Opening it reads only the first entry of each unit, for an index from addresses to units. A query groups
// its addresses by unit, and decodes those units in parallel. Nothing decoded is kept but names, so memory
// does not grow with the file; in return, ask for all addresses at once.
//
// Distributions compress their debug files, and nine tenths of one are entries and their names. The line
// tables of DWARF 5 need neither, so for lines alone such a file is indexed from those tables.
#pragma once

#include "libpp/image/dwarf/line_program.h"
#include "libpp/image/dwarf/sections/debug_package.h"
#include "libpp/image/dwarf/sections/shared_link.h"
#include "libpp/image/dwarf/unit_files.h"
#include "libpp/image/dwarf/unit_index.h"
#include "libpp/model/code_map.h"
#include "libutil++/diagnostics.h"
#include "libutil++/once.h"
#include "libutil++/string_pool.h"

#include <functional>
#include <mutex>
#include <unordered_set>

namespace opsift {

// Keeps one copy of each name, at a fixed address. Any thread may call it.
class name_set {
public:
    const std::string_view* keep(std::string_view name);

private:
    std::mutex mutex_;
    string_pool bytes_;
    std::unordered_set<std::string_view> names_;
};

// How to find the other files that debug information refers to. Each returns null if there is none.
struct related_files {
    // What dwz moved into a file that several programs share.
    std::function<const elf_file*(const shared_link&)> shared;
    // The places where a unit's .dwo may be.
    std::function<std::vector<std::string>(const std::string& directory, const std::string& name)> split;
    // The .dwp file.
    std::function<const elf_file*()> package;
};

// What the symbol table knows of where functions lie. The debug information need not describe them all.
class function_bounds {
public:
    virtual ~function_bounds() = default;

    // For each address, whether it is in a function that starts after the matching one of `earlier`.
    virtual std::vector<bool> starts_between(std::span<const u64> earlier,
                                             std::span<const u64> addresses) const = 0;
    // Empty if no symbol starts there.
    virtual std::string_view name_at(u64 address) const = 0;
};

// Any thread may call it. Damage costs the answers that depend on it, and draws a warning.
class debug_info {
public:
    // Borrows `file` and `functions`, and reads nothing yet.
    debug_info(const elf_file& file, const function_bounds& functions, related_files related,
               file_keeper keep_file, diagnostics& messages);

    // Leaves the lines of addresses that no row of their own function covers as they are.
    void find_lines(std::span<const u64> addresses, std::span<source_line> lines, workers pool) const;
    std::vector<std::vector<inlined_call>> find_inlined(std::span<const u64> addresses, workers pool) const;
    std::vector<declaration> find_declarations(std::span<const u64> addresses, workers pool) const;
    code_map map_code(std::span<const address_range> ranges, workers pool) const;

private:
    struct indexed_sections {
        explicit indexed_sections(plain_dwarf sections) : plain(std::move(sections)), lines(plain.file()) {}

        plain_dwarf plain;
        std::optional<plain_dwarf> shared;
        line_sections lines;
        unit_index units;
    };
    struct worker_handles;
    using unit_task = std::function<void(const dwarf_unit&, std::span<const address_run>, unsigned worker)>;
    struct walked_unit;
    // The line of a later address, for one that has line 0.
    struct stand_in {
        size_t index;
        u64 address;
        source_line line;
    };

    // Null if they cannot be had.
    const indexed_sections* all_sections(workers pool) const;
    const indexed_sections* sections_for_lines(workers pool) const;
    const debug_package* package() const;

    std::optional<plain_dwarf> open_shared_file(workers pool) const;
    void index_units(indexed_sections& sections) const;
    std::unique_ptr<indexed_sections> index_line_tables(workers pool) const;
    void decode(line_program& program, decoded_lines& lines) const;
    void for_each_unit(const unit_index& units, std::span<const u64> addresses, workers pool,
                       const unit_task& task) const;
    void walk_units(std::span<const u64> addresses, workers pool,
                    const std::function<void(walked_unit&)>& use) const;
    // They have no scopes yet.
    std::vector<code_stretch> cut_into_rows(std::span<const address_range> ranges, workers pool) const;
    void use_stand_ins(std::span<const stand_in> offers, std::span<const u64> addresses,
                       std::span<source_line> lines, workers pool) const;
    void warn_of_damage(std::string_view problem) const;

    const elf_file& file_;
    const function_bounds& functions_;
    related_files related_;
    file_keeper keep_file_;
    diagnostics& messages_;
    std::vector<address_range> code_;
    once<std::unique_ptr<indexed_sections>> all_sections_;
    once<std::unique_ptr<indexed_sections>> line_tables_;
    once<std::unique_ptr<debug_package>> package_;
    mutable name_set names_;
};

} // namespace opsift
