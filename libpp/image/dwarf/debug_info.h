// Source lines and inlined calls from one file's DWARF.
//
// Opening it reads only the first entry of each unit, for an index from addresses to units. A query groups
// its addresses by unit, and decodes those units in parallel. Nothing decoded is kept but names, so memory
// does not grow with the file; in return, ask for all addresses at once.
#pragma once

#include "libpp/image/dwarf/address_range.h"
#include "libpp/image/dwarf/line_program.h"
#include "libpp/image/dwarf/plain_dwarf.h"
#include "libpp/image/dwarf/shared_link.h"
#include "libpp/model/symbols.h"
#include "libutil++/diagnostics.h"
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
};

struct dwarf_unit {
    u64 entry = 0; // the offset of its first entry
    u64 line_program = 0;
    std::string_view directory;
};

// Any thread may call it. Damage in a unit costs that unit's answers, and draws a warning.
class debug_info {
public:
    // Borrows `file`. Throws if none of it can be read.
    debug_info(const elf_file& file, related_files related, diagnostics& messages, workers pool);

    // Leaves the lines of addresses that no row covers as they are.
    void find_lines(std::span<const u64> addresses, std::span<source_line> lines, workers pool) const;
    std::vector<std::vector<inlined_call>> find_inlined(std::span<const u64> addresses, workers pool) const;

private:
    struct unit_range : address_range {
        u32 unit = 0;
    };
    // Consecutive addresses of a query that lie in one unit.
    struct run {
        u32 unit;
        u32 count;
        size_t first;
    };
    struct worker_handles;
    using unit_task = std::function<void(const dwarf_unit&, std::span<const run>, unsigned worker)>;

    void open_shared_file(workers pool);
    worker_handles open_handles() const;
    void index_units();
    void decode(line_program& program, std::vector<line_row>& rows,
                std::vector<line_sequence>& sequences) const;
    void for_each_unit(std::span<const u64> addresses, workers pool, const unit_task& task) const;
    void warn_of_damage() const;

    const elf_file& file_;
    related_files related_;
    diagnostics& messages_;
    plain_dwarf plain_;
    std::optional<plain_dwarf> shared_;
    line_sections line_sections_;
    std::vector<address_range> code_;
    std::vector<dwarf_unit> units_;
    std::vector<unit_range> ranges_;
    mutable name_set names_;
};

} // namespace opsift
