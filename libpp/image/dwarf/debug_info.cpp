#include "libpp/image/dwarf/debug_info.h"

#include "libpp/image/dwarf/other_units.h"
#include "libpp/image/dwarf/row_finder.h"
#include "libpp/image/dwarf/split_unit.h"
#include "libpp/image/dwarf/walked_unit.h"

namespace opsift {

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

debug_info::debug_info(const elf_file& file, const function_bounds& functions, related_files related,
                       file_keeper keep_file, diagnostics& messages)
    : file_(file), functions_(functions), related_(std::move(related)), keep_file_(std::move(keep_file)),
      messages_(messages) {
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
    // libdw refuses a file that has neither units nor lines.
    const section_bytes least{".debug_line", " "};
    if (const elf_file* found = related_.shared(*link)) {
        plain_dwarf whole(*found, pool);
        if (has_dwarf(*found))
            return whole;
        const section_bytes strings[] = {least, {".debug_str", whole.file().bytes_of(".debug_str")}};
        return plain_dwarf(strings, *found);
    }
    messages_.warn(fmt::format("warning: {}, which holds part of the debug information of {}, could not "
                               "be found.",
                               link->path, file_.path()));
    // Left without one, libdw would take whatever lies at that path on the host.
    return plain_dwarf({&least, 1}, file_);
}

// From the units themselves, because Clang writes no .debug_aranges. A linker leaves the ranges of code
// that it dropped at or near address 0, so only ranges that begin in a code section count.
void debug_info::index_units(indexed_sections& sections) const {
    const worker_handles handles(sections);
    std::vector<address_range> ranges;
    decoded_lines table;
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
                decode(lines, table);
                ranges.assign(table.sequences.begin(), table.sequences.end());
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
            line_program program(sections->lines, units[index].line_program);
            decode(program, spaces[worker]);
            ranges[index].assign(spaces[worker].sequences.begin(), spaces[worker].sequences.end());
        });
        for (size_t index = 0; index < units.size(); ++index)
            sections->units.add(units[index], ranges[index]);
        sections->units.finish();
        return sections;
    } catch (const error&) {
        return nullptr;
    }
}

void debug_info::decode(line_program& program, decoded_lines& lines) const {
    program.run(lines);
    std::erase_if(lines.sequences, [&](const line_sequence& each) { return !range_at(code_, each.begin); });
    make_disjoint(lines.sequences);
}

void debug_info::for_each_unit(const unit_index& units, std::span<const u64> addresses, workers pool,
                               const unit_task& task) const {
    const std::vector<std::vector<address_run>> groups = units.group(addresses);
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
    std::vector<std::vector<stand_in>> offers(pool.count);
    const auto find = [&](const dwarf_unit& unit, std::span<const address_run> runs, unsigned worker) {
        line_program program(sections->lines, unit.line_program);
        decode(program, spaces[worker]);
        row_finder table(spaces[worker]);
        unit_files files(program, unit.directory, keep_file_);
        std::vector<u64> row_starts;
        for (const address_run& run : runs) {
            row_starts.clear();
            for (size_t at = run.first; at < run.first + run.count; ++at) {
                const line_row* row = table.find(addresses[at]);
                row_starts.push_back(row ? row->address : addresses[at]);
                if (!row)
                    continue;
                lines[at] = files.at(row->file, row->line);
                if (const line_row* next = row->line == 0 ? table.find_line_after(addresses[at]) : nullptr)
                    offers[worker].push_back({at, next->address, files.at(next->file, next->line)});
            }
            // A row reaches to the next, over any function between them that has none.
            const std::vector<bool> is_borrowed =
                functions_.starts_between(row_starts, addresses.subspan(run.first, run.count));
            for (size_t at = 0; at < run.count; ++at)
                if (is_borrowed[at])
                    lines[run.first + at] = {};
        }
    };
    for_each_unit(sections->units, addresses, pool, find);
    sections->plain.file().release(sections->lines.programs);

    for (const std::vector<stand_in>& more : std::span(offers).subspan(1))
        offers[0].insert(offers[0].end(), more.begin(), more.end());
    if (!offers[0].empty())
        use_stand_ins(offers[0], addresses, lines, pool);
}

// Only those that are of the same function, and of the same inlined call in it.
void debug_info::use_stand_ins(std::span<const stand_in> offers, std::span<const u64> addresses,
                               std::span<source_line> lines, workers pool) const {
    const size_t count = offers.size();
    std::vector<u64> ends(2 * count);
    for (size_t at = 0; at < count; ++at) {
        ends[at] = addresses[offers[at].index];
        ends[count + at] = offers[at].address;
    }
    const std::vector<bool> is_apart =
        functions_.starts_between(std::span(ends).first(count), std::span(ends).last(count));
    // Entries of two units may come to lie at one address in turn.
    std::vector<std::optional<std::pair<size_t, const void*>>> scopes(ends.size());
    walk_units(ends, pool, [&](walked_unit& unit) {
        for (const code_scopes& place : unit.places)
            scopes[place.index] = {unit.places.front().index, place.innermost()};
    });
    for (size_t at = 0; at < count; ++at)
        if (!is_apart[at] && scopes[at] && scopes[at] == scopes[count + at] && lines[offers[at].index].file)
            lines[offers[at].index] = offers[at].line;
}

void debug_info::walk_units(std::span<const u64> addresses, workers pool,
                            const std::function<void(walked_unit&)>& use) const {
    const indexed_sections* sections = all_sections(pool);
    if (!sections)
        return;
    const elf_file& plain = sections->plain.file();
    std::vector<std::optional<worker_handles>> handles(pool.count);
    const auto walk = [&](const dwarf_unit& unit, std::span<const address_run> runs, unsigned worker) {
        if (!handles[worker])
            handles[worker].emplace(*sections);
        Dwarf* const handle = handles[worker]->own.dwarf.get();
        Dwarf_Die root;
        if (!dwarf_offdie(handle, unit.entry, &root))
            fail("{}", dwarf_errmsg(-1));

        std::unique_ptr<split_unit> split;
        range_reader read = read_ranges;
        if (const std::string name = split_file_name(root); !name.empty()) {
            if (package())
                split = split_unit::open(root, plain, *package());
            if (!split)
                split = split_unit::open(root, plain, related_.split(std::string(unit.directory), name));
            if (!split)
                fail("{} is missing or of another build", name);
            root = split->root();
            read = std::bind_front(&split_unit::read_ranges, split.get());
        }

        line_program program(sections->lines, unit.line_program);
        unit_files files(program, unit.directory, keep_file_);
        other_units others(sections->lines, sections->shared, handle, keep_file_);
        const auto make_line = [&](Dwarf_Die& entry, u64 file, u32 line) {
            return split || entry.cu == root.cu ? files.at(file, line) : others.at(entry, file, line);
        };
        const auto name_symbol = [&](Dwarf_Die& function) {
            std::vector<address_range> ranges;
            read(function, ranges);
            return ranges.empty() ? std::string_view() : functions_.name_at(ranges.front().begin);
        };
        std::optional<decoded_lines> table; // seldom needed
        const auto line_at = [&](u64 address) {
            if (!table)
                decode(program, table.emplace());
            const line_row* row = row_finder(*table).find(address);
            return row ? files.at(row->file, row->line) : source_line();
        };
        walked_unit walked{{}, files, {root, make_line, name_symbol}, line_at};
        for (const address_run& run : runs)
            for (size_t at = run.first; at < run.first + run.count; ++at)
                walked.places.push_back({addresses[at], at});
        find_scopes(root, code_, read, walked.places);
        use(walked);
    };
    for_each_unit(sections->units, addresses, pool, walk);
    plain.release(plain.bytes());
}

std::vector<std::vector<inlined_call>> debug_info::find_inlined(std::span<const u64> addresses,
                                                                workers pool) const {
    std::vector<std::vector<inlined_call>> calls(addresses.size());
    walk_units(addresses, pool, [&](walked_unit& unit) {
        // Neighbours mostly share their calls.
        std::vector<std::pair<const void*, inlined_call>> last;
        for (code_scopes& place : unit.places)
            for (size_t depth = 0; depth < place.calls.size(); ++depth) {
                Dwarf_Die& entry = place.calls[depth];
                last.resize(std::max(last.size(), depth + 1));
                if (std::exchange(last[depth].first, entry.addr) != entry.addr) {
                    const dwarf_function& function =
                        unit.functions.describe(entry, [&] { return unit.line_in(place, depth + 1); });
                    last[depth].second = {*names_.keep(function.name), unit.call_site(entry),
                                          function.declared};
                }
                // Its name is in a file that is missing, so its code stays with the caller.
                if (last[depth].second.name.empty())
                    break;
                calls[place.index].push_back(last[depth].second);
            }
    });
    return calls;
}

std::vector<declaration> debug_info::find_declarations(std::span<const u64> addresses, workers pool) const {
    std::vector<declaration> found(addresses.size());
    walk_units(addresses, pool, [&](walked_unit& unit) {
        for (code_scopes& place : unit.places) {
            const auto own_line = [&] { return unit.line_in(place, 0); };
            found[place.index] = place.function ? unit.functions.describe(*place.function, own_line).declared
                                                : declaration{.place = {own_line().file}};
        }
    });
    return found;
}

void debug_info::warn_of_damage(std::string_view problem) const {
    messages_.warn(fmt::format("warning: debug information of {} cannot be read, so lines or inlined calls "
                               "are missing. ({})",
                               file_.path(), problem));
}

} // namespace opsift
