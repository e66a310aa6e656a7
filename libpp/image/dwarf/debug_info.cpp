#include "libpp/image/dwarf/debug_info.h"

#include "libpp/image/dwarf/inlined_calls.h"
#include "libpp/image/dwarf/split_unit.h"

#include <dwarf.h>

#include <numeric>

namespace opsift {
namespace {

// A row of line 0 is code that the compiler made up. OProfile looks this many bytes on for a real line.
constexpr u64 look_ahead = 15;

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
    std::optional<dwarf_handle> shared;
    dwarf_handle own;
};

debug_info::debug_info(const elf_file& file, related_files related, diagnostics& messages, workers pool)
    : file_(file), related_(std::move(related)), messages_(messages), plain_(file, pool),
      line_sections_(plain_.file()) {
    for (const elf_section& section : file.sections())
        if (section.is_code() && elf_file::is_placed(section))
            code_.push_back({section.address, section.address + section.size});
    make_disjoint(code_);
    open_shared_file(pool);
    index_units();
}

void debug_info::open_shared_file(workers pool) {
    const std::optional<shared_link> link = find_shared_link(file_);
    if (!link)
        return;
    if (const elf_file* found = related_.shared(*link)) {
        shared_.emplace(*found, pool);
    } else {
        messages_.warn(fmt::format("warning: {}, which holds part of the debug information of {}, could not "
                                   "be found.",
                                   link->path, file_.path()));
        // Left without one, libdw would take whatever lies at that path on the host.
        shared_.emplace();
    }
}

debug_info::worker_handles debug_info::open_handles() const {
    worker_handles handles{std::nullopt, plain_.open()};
    if (shared_) {
        handles.shared = shared_->open();
        dwarf_setalt(handles.own.dwarf.get(), handles.shared->dwarf.get());
    }
    return handles;
}

// From the units themselves, because Clang writes no .debug_aranges. A linker leaves the ranges of code
// that it dropped at or near address 0, so only ranges that begin in a code section count.
void debug_info::index_units() {
    const worker_handles handles = open_handles();
    std::vector<address_range> ranges;
    std::vector<line_row> rows;
    std::vector<line_sequence> sequences;
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry;
    u8 type = 0;
    int status = 0;
    while ((status = dwarf_get_units(handles.own.dwarf.get(), unit, &unit, nullptr, &type, &entry,
                                     nullptr)) == 0) {
        const std::optional<u64> program = type == DW_UT_compile || type == DW_UT_skeleton
                                               ? number_of(entry, DW_AT_stmt_list)
                                               : std::nullopt;
        if (!program)
            continue;
        read_ranges(entry, ranges);
        if (ranges.empty()) {
            try {
                line_program lines(line_sections_, *program);
                decode(lines, rows, sequences);
                ranges.assign(sequences.begin(), sequences.end());
            } catch (const error&) {
                warn_of_damage();
            }
        }
        for (const address_range& range : ranges)
            if (range_at(code_, range.begin))
                ranges_.push_back({range, static_cast<u32>(units_.size())});
        units_.push_back({dwarf_dieoffset(&entry), *program, *names_.keep(text_of(entry, DW_AT_comp_dir))});
    }
    if (status < 0)
        warn_of_damage();
    make_disjoint(ranges_);
    for (const char* name : {".debug_info", ".debug_abbrev", ".debug_str"})
        plain_.file().release(plain_.file().bytes_of(name));
}

void debug_info::decode(line_program& program, std::vector<line_row>& rows,
                        std::vector<line_sequence>& sequences) const {
    program.run(rows, sequences);
    std::erase_if(sequences, [&](const line_sequence& sequence) { return !range_at(code_, sequence.begin); });
    make_disjoint(sequences);
}

void debug_info::for_each_unit(std::span<const u64> addresses, workers pool, const unit_task& task) const {
    std::vector<run> runs;
    for (size_t first = 0, end = 1; first < addresses.size(); first = end++) {
        const unit_range* range = range_at(ranges_, addresses[first]);
        if (!range)
            continue;
        while (end < addresses.size() && addresses[end] >= range->begin && addresses[end] < range->end &&
               end - first < ~u32{0})
            ++end;
        runs.push_back({range->unit, static_cast<u32>(end - first), first});
    }

    std::vector<size_t> starts(units_.size() + 1);
    for (const run& entry : runs)
        ++starts[entry.unit];
    std::vector<u32> needed;
    for (u32 unit = 0; unit < units_.size(); ++unit)
        if (starts[unit] != 0)
            needed.push_back(unit);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<run> by_unit(runs.size());
    for (; !runs.empty(); runs.pop_back())
        by_unit[--starts[runs.back().unit]] = runs.back();
    runs.shrink_to_fit();

    parallel_for_workers(pool, needed.size(), [&](size_t index, unsigned worker) {
        const u32 unit = needed[index];
        try {
            task(units_[unit], std::span(by_unit).subspan(starts[unit], starts[unit + 1] - starts[unit]),
                 worker);
        } catch (const error&) {
            warn_of_damage();
        }
        messages_.progress("Reading debug information", index + 1, needed.size());
    });
}

void debug_info::find_lines(std::span<const u64> addresses, std::span<source_line> lines,
                            workers pool) const {
    struct alignas(64) scratch {
        std::vector<line_row> rows;
        std::vector<line_sequence> sequences;
    };
    std::vector<scratch> spaces(pool.count);
    for_each_unit(addresses, pool, [&](const dwarf_unit& unit, std::span<const run> runs, unsigned worker) {
        auto& [rows, sequences] = spaces[worker];
        line_program program(line_sections_, unit.line_program);
        decode(program, rows, sequences);
        row_finder table(rows, sequences);
        file_names files(program, unit, names_);
        for (const run& entry : runs)
            for (size_t at = entry.first; at < entry.first + entry.count; ++at)
                if (const line_row* row = table.find_line(addresses[at]))
                    lines[at] = files.at(row->file, row->line);
    });
    plain_.file().release(line_sections_.programs);
}

std::vector<std::vector<inlined_call>> debug_info::find_inlined(std::span<const u64> addresses,
                                                                workers pool) const {
    std::vector<std::vector<inlined_call>> calls(addresses.size());
    std::vector<std::optional<worker_handles>> handles(pool.count);
    for_each_unit(addresses, pool, [&](const dwarf_unit& unit, std::span<const run> runs, unsigned worker) {
        if (!handles[worker])
            handles[worker] = open_handles();
        Dwarf_Die root;
        if (!dwarf_offdie(handles[worker]->own.dwarf.get(), unit.entry, &root))
            fail("{}: {}", file_.path(), dwarf_errmsg(-1));

        const line_program program(line_sections_, unit.line_program);
        file_names files(program, unit, names_);
        inline_query query{.code = &code_,
                           .read_ranges = read_ranges,
                           .describe = [&](std::string_view name, u64 file, u32 line) {
                               return inlined_call{*names_.keep(name), files.at(file, line)};
                           }};
        for (const run& entry : runs)
            for (size_t at = entry.first; at < entry.first + entry.count; ++at)
                query.targets.push_back({addresses[at], &calls[at]});

        const std::string name = split_file_name(root);
        if (name.empty()) {
            find_inlined_calls(root, std::move(query));
        } else if (const auto split = split_unit::open(root, plain_.file(),
                                                       related_.split(std::string(unit.directory), name))) {
            query.read_ranges = std::bind_front(&split_unit::read_ranges, split.get());
            find_inlined_calls(split->root(), std::move(query));
        } else {
            messages_.warn(fmt::format("warning: .dwo files of {} are missing or of another build, so some "
                                       "inlined calls are not shown.",
                                       file_.path()));
        }
    });
    plain_.file().release(plain_.file().bytes());
    return calls;
}

void debug_info::warn_of_damage() const {
    messages_.warn(fmt::format("warning: some of the debug information in {} is damaged.", file_.path()));
}

} // namespace opsift
