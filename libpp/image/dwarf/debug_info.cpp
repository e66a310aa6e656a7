#include "libpp/image/dwarf/debug_info.h"

#include "libpp/image/dwarf/inlined_calls.h"
#include "libpp/image/dwarf/split_unit.h"

#include <dwarf.h>

namespace opsift {
namespace {

// A row of line 0 is code that the compiler made up. OProfile looks this many bytes on for a real line.
constexpr u64 look_ahead = 15;

// A thread's room for one unit at a time.
struct alignas(64) decoded_lines {
    std::vector<line_row> rows;
    std::vector<line_sequence> sequences;
};

// Finds rows, fastest when addresses rise.
class row_finder {
public:
    row_finder(const std::vector<line_row>& rows, const std::vector<line_sequence>& sequences)
        : rows_(rows), sequences_(sequences) {}

    const line_row* find_line(u64 address) {
        const line_row* covering = find(address);
        if (covering && covering->line == 0)
            for (u64 step = 1; step <= look_ahead; ++step)
                if (const line_row* next = find(address + step); next && next->line != 0)
                    return next;
        return covering;
    }

private:
    const line_row* find(u64 address) {
        if (!sequence_ || address < sequence_->begin || address >= sequence_->end) {
            sequence_ = range_at(sequences_, address);
            if (!sequence_)
                return nullptr;
            row_ = rows_.data() + sequence_->first_row;
        }
        const line_row* end = rows_.data() + sequence_->end_row;
        if (row_->address <= address)
            for (int tries = 0; tries < 4; ++tries, ++row_)
                if (row_ + 1 == end || row_[1].address > address)
                    return row_;
        row_ = std::ranges::upper_bound(rows_.data() + sequence_->first_row, end, address, {},
                                        &line_row::address) -
               1;
        return row_;
    }

    const std::vector<line_row>& rows_;
    const std::vector<line_sequence>& sequences_;
    const line_sequence* sequence_ = nullptr;
    const line_row* row_ = nullptr;
};

// Makes the paths of only those of a unit's files that are asked for.
class file_names {
public:
    file_names(const line_program& program, const dwarf_unit& unit, name_set& names)
        : program_(program), unit_(unit), names_(names), known_(program.file_count()) {}

    source_line at(u64 file, u32 line) {
        if (file >= known_.size())
            return {};
        if (!known_[file])
            known_[file] = names_.keep(program_.file_path(file, unit_.directory));
        return known_[file]->empty() ? source_line() : source_line{known_[file], line};
    }

private:
    const line_program& program_;
    const dwarf_unit& unit_;
    name_set& names_;
    std::vector<const std::string_view*> known_;
};

} // namespace

const std::string_view* name_set::keep(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    const auto found = names_.find(name);
    return found != names_.end() ? &*found : &*names_.insert(bytes_.keep(name)).first;
}

struct debug_info::worker_handles {
    explicit worker_handles(const indexed_sections& sections) : own(sections.plain.open()) {
        if (sections.shared) {
            shared = sections.shared->open();
            dwarf_setalt(own.dwarf.get(), shared->dwarf.get());
        }
    }

    std::optional<dwarf_handle> shared;
    dwarf_handle own;
};

debug_info::debug_info(const elf_file& file, related_files related, diagnostics& messages)
    : file_(file), related_(std::move(related)), messages_(messages) {
    for (const elf_section& section : file.sections())
        if (section.is_code() && elf_file::is_placed(section))
            code_.push_back({section.address, section.address + section.size});
    make_disjoint(code_);
}

const debug_info::indexed_sections* debug_info::all_sections(workers pool) const {
    const auto open = [&]() -> std::unique_ptr<indexed_sections> {
        try {
            auto sections = std::make_unique<indexed_sections>(plain_dwarf(file_, pool));
            sections->shared = open_shared_file(pool);
            index_units(*sections);
            return sections;
        } catch (const error& problem) {
            warn_of_damage(problem.what());
            return nullptr;
        }
    };
    return all_sections_.get(open).get();
}

const debug_info::indexed_sections* debug_info::sections_for_lines(workers pool) const {
    const elf_section* entries = file_.find_section(".debug_info");
    if (!all_sections_.is_made() && (!entries || entries->is_compressed()))
        if (const auto& tables = line_tables_.get([&] { return index_line_tables(pool); }))
            return tables.get();
    return all_sections(pool);
}

const debug_package* debug_info::package() const {
    const auto open = [&]() -> std::unique_ptr<debug_package> {
        try {
            const elf_file* found = related_.package();
            return found ? std::make_unique<debug_package>(*found) : nullptr;
        } catch (const error& problem) {
            warn_of_damage(problem.what());
            return nullptr;
        }
    };
    return package_.get(open).get();
}

std::optional<plain_dwarf> debug_info::open_shared_file(workers pool) const {
    const std::optional<shared_link> link = find_shared_link(file_);
    if (!link)
        return std::nullopt;
    if (const elf_file* found = related_.shared(*link))
        return plain_dwarf(*found, pool);
    messages_.warn(fmt::format("warning: {}, which holds part of the debug information of {}, could not "
                               "be found.",
                               link->path, file_.path()));
    // Left without one, libdw would take whatever lies at that path on the host. It refuses an empty one.
    const section_bytes least{".debug_line", " "};
    return plain_dwarf({&least, 1}, file_);
}

// From the units themselves, because Clang writes no .debug_aranges. A linker leaves the ranges of code
// that it dropped at or near address 0, so only ranges that begin in a code section count.
void debug_info::index_units(indexed_sections& sections) const {
    const worker_handles handles(sections);
    std::vector<address_range> ranges;
    std::vector<line_row> rows;
    std::vector<line_sequence> sequences;
    std::string problem;
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry;
    u8 type = 0;
    int status = 0;
    while ((status = dwarf_get_units(handles.own.dwarf.get(), unit, &unit, nullptr, &type, &entry,
                                     nullptr)) == 0) {
        if (!entry.addr || dwarf_tag(&entry) == DW_TAG_invalid) {
            problem = "a unit is of no known kind";
            continue;
        }
        const std::optional<u64> program = type == DW_UT_compile || type == DW_UT_skeleton
                                               ? number_of(entry, DW_AT_stmt_list)
                                               : std::nullopt;
        if (!program)
            continue;
        read_ranges(entry, ranges);
        if (ranges.empty()) {
            try {
                line_program lines(sections.lines, *program);
                decode(lines, rows, sequences);
                ranges.assign(sequences.begin(), sequences.end());
            } catch (const error& damage) {
                problem = damage.what();
            }
        }
        std::erase_if(ranges, [&](const address_range& range) { return !range_at(code_, range.begin); });
        sections.units.add({dwarf_dieoffset(&entry), *program, *names_.keep(text_of(entry, DW_AT_comp_dir))},
                           ranges);
    }
    if (status < 0)
        problem = dwarf_errmsg(-1);
    if (!problem.empty())
        warn_of_damage(problem);
    sections.units.finish();
    for (const char* name : {".debug_info", ".debug_abbrev", ".debug_str"})
        sections.plain.file().release(sections.plain.file().bytes_of(name));
}

// Null if a table needs its unit, or is damaged: the units then say which of the others are good.
std::unique_ptr<debug_info::indexed_sections> debug_info::index_line_tables(workers pool) const {
    try {
        auto sections =
            std::make_unique<indexed_sections>(plain_dwarf(file_, {".debug_line", ".debug_line_str"}, pool));
        std::vector<dwarf_unit> units;
        for (u64 offset = 0; offset < sections->lines.programs.size();) {
            const line_program program(sections->lines, offset);
            if (program.directory().empty())
                return nullptr;
            units.push_back({0, std::exchange(offset, program.end()), program.directory()});
        }
        std::vector<std::vector<address_range>> ranges(units.size());
        std::vector<decoded_lines> spaces(pool.count);
        parallel_for_workers(pool, units.size(), [&](size_t index, unsigned worker) {
            auto& [rows, sequences] = spaces[worker];
            line_program program(sections->lines, units[index].line_program);
            decode(program, rows, sequences);
            ranges[index].assign(sequences.begin(), sequences.end());
        });
        for (size_t index = 0; index < units.size(); ++index)
            sections->units.add(units[index], ranges[index]);
        sections->units.finish();
        return sections;
    } catch (const error&) {
        return nullptr;
    }
}

void debug_info::decode(line_program& program, std::vector<line_row>& rows,
                        std::vector<line_sequence>& sequences) const {
    program.run(rows, sequences);
    std::erase_if(sequences, [&](const line_sequence& sequence) { return !range_at(code_, sequence.begin); });
    make_disjoint(sequences);
}

void debug_info::for_each_unit(const unit_index& units, std::span<const u64> addresses, workers pool,
                               const unit_task& task) const {
    const unit_groups groups = units.group(addresses);
    std::vector<std::string> problems(groups.size());
    parallel_for_workers(pool, groups.size(), [&](size_t index, unsigned worker) {
        try {
            task(units[groups[index].front().unit], groups[index], worker);
        } catch (const error& problem) {
            problems[index] = problem.what();
        }
        messages_.progress("Reading debug information", index + 1, groups.size());
    });
    std::erase(problems, "");
    if (problems.size() == 1)
        warn_of_damage(problems[0]);
    else if (!problems.empty())
        warn_of_damage(fmt::format("{}; {} units in all", problems[0], problems.size()));
}

void debug_info::find_lines(std::span<const u64> addresses, std::span<source_line> lines,
                            workers pool) const {
    const indexed_sections* sections = sections_for_lines(pool);
    if (!sections)
        return;
    std::vector<decoded_lines> spaces(pool.count);
    const auto find = [&](const dwarf_unit& unit, std::span<const address_run> runs, unsigned worker) {
        auto& [rows, sequences] = spaces[worker];
        line_program program(sections->lines, unit.line_program);
        decode(program, rows, sequences);
        row_finder table(rows, sequences);
        file_names files(program, unit, names_);
        for (const address_run& run : runs)
            for (size_t at = run.first; at < run.first + run.count; ++at)
                if (const line_row* row = table.find_line(addresses[at]))
                    lines[at] = files.at(row->file, row->line);
    };
    for_each_unit(sections->units, addresses, pool, find);
    sections->plain.file().release(sections->lines.programs);
}

std::vector<std::vector<inlined_call>> debug_info::find_inlined(std::span<const u64> addresses,
                                                                workers pool) const {
    std::vector<std::vector<inlined_call>> calls(addresses.size());
    const indexed_sections* sections = all_sections(pool);
    if (!sections)
        return calls;
    const elf_file& plain = sections->plain.file();
    std::vector<std::optional<worker_handles>> handles(pool.count);
    const auto find = [&](const dwarf_unit& unit, std::span<const address_run> runs, unsigned worker) {
        if (!handles[worker])
            handles[worker].emplace(*sections);
        Dwarf_Die root;
        if (!dwarf_offdie(handles[worker]->own.dwarf.get(), unit.entry, &root))
            fail("{}", dwarf_errmsg(-1));

        const line_program program(sections->lines, unit.line_program);
        file_names files(program, unit, names_);
        inline_query query{.code = &code_,
                           .read_ranges = read_ranges,
                           .describe = [&](std::string_view name, u64 file, u32 line) {
                               return inlined_call{*names_.keep(name), files.at(file, line)};
                           }};
        for (const address_run& run : runs)
            for (size_t at = run.first; at < run.first + run.count; ++at)
                query.targets.push_back({addresses[at], &calls[at]});

        std::unique_ptr<split_unit> split;
        if (const std::string name = split_file_name(root); !name.empty()) {
            if (package())
                split = split_unit::open(root, plain, *package());
            if (!split)
                split = split_unit::open(root, plain, related_.split(std::string(unit.directory), name));
            if (!split)
                fail("{} is missing or of another build", name);
            root = split->root();
            query.read_ranges = std::bind_front(&split_unit::read_ranges, split.get());
        }
        find_inlined_calls(root, std::move(query));
    };
    for_each_unit(sections->units, addresses, pool, find);
    plain.release(plain.bytes());
    return calls;
}

void debug_info::warn_of_damage(std::string_view problem) const {
    messages_.warn(fmt::format("warning: debug information of {} cannot be read, so lines or inlined calls "
                               "are missing. ({})",
                               file_.path(), problem));
}

} // namespace opsift
