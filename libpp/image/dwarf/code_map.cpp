// The line tables cut the code into stretches, and the entries say whose each one is. Compilers start a row
// wherever an inlined call starts or ends, so its first address stands for a stretch.
#include "libpp/image/dwarf/walked_unit.h"
#include "libutil++/hash.h"

namespace opsift {
namespace {

constexpr unsigned discriminator_attribute = 0x2136; // DW_AT_GNU_discriminator, which dwarf.h lacks

void cut_by_rows(const decoded_lines& table, unit_files& files, address_range range, size_t number,
                 std::vector<code_stretch>& stretches) {
    auto sequence = std::ranges::upper_bound(table.sequences, range.begin, {}, &line_sequence::end);
    for (; sequence != table.sequences.end() && sequence->begin < range.end; ++sequence) {
        const auto rows = std::span(table.rows).first(sequence->end_row).subspan(sequence->first_row);
        const u64 end = std::min(range.end, sequence->end);
        u64 begin = std::max(range.begin, sequence->begin);
        for (auto next = std::ranges::upper_bound(rows, begin, {}, &line_row::address); begin < end; ++next) {
            const size_t row = sequence->first_row + static_cast<size_t>(next - rows.begin()) - 1;
            const u64 until = next == rows.end() ? end : std::min(end, next->address);
            const code_line line{files.at(table.rows[row].file, table.rows[row].line),
                                 table.discriminators[row]};
            stretches.push_back({{begin, until}, number, line});
            begin = until;
        }
    }
}

std::vector<u64> beginnings_of(const auto& ranges) {
    std::vector<u64> addresses(ranges.size());
    std::ranges::transform(ranges, addresses.begin(), &address_range::begin);
    return addresses;
}

} // namespace

std::vector<code_stretch> debug_info::cut_into_rows(std::span<const address_range> ranges,
                                                    workers pool) const {
    const indexed_sections* sections = all_sections(pool);
    if (!sections)
        return {};
    std::vector<decoded_lines> spaces(pool.count, {.has_discriminators = true});
    std::vector<std::vector<code_stretch>> of_runs(ranges.size()); // by the first range of each
    const auto cut = [&](const dwarf_unit& unit, std::span<const address_run> runs, unsigned worker) {
        line_program program(sections->lines, unit.line_program);
        decode(program, spaces[worker]);
        unit_files files(program, unit.directory, keep_file_);
        for (const address_run& run : runs)
            for (size_t at = run.first; at < run.first + run.count; ++at)
                cut_by_rows(spaces[worker], files, ranges[at], at, of_runs[run.first]);
    };
    for_each_unit(sections->units, beginnings_of(ranges), pool, cut);

    std::vector<code_stretch> stretches;
    for (const std::vector<code_stretch>& some : of_runs)
        stretches.insert(stretches.end(), some.begin(), some.end());
    return stretches;
}

code_map debug_info::map_code(std::span<const address_range> ranges, workers pool) const {
    code_map map{cut_into_rows(ranges, pool)};
    std::mutex mutex;
    walk_units(beginnings_of(map.stretches), pool, [&](walked_unit& unit) {
        std::deque<code_scope>& scopes = [&]() -> auto& {
            const std::scoped_lock lock(mutex);
            return map.scopes.emplace_back();
        }();
        hash_map<const void*, const code_scope*> known;
        const auto scope_of = [&](Dwarf_Die& entry, const code_scope* parent) {
            const code_scope*& scope = known[entry.addr];
            if (!scope) {
                const linked_function function = unit.functions.as_linked(entry);
                const code_line call{unit.call_site(entry),
                                     static_cast<u32>(number_of(entry, discriminator_attribute).value_or(0))};
                scope =
                    &scopes.emplace_back(code_scope{parent, *names_.keep(function.name), function.declared_at,
                                                    call, unit.functions.is_by_gcc()});
            }
            return scope;
        };
        for (code_scopes& place : unit.places) {
            const code_scope* scope = place.function ? scope_of(*place.function, nullptr) : nullptr;
            for (Dwarf_Die& call : place.calls)
                scope = scope_of(call, scope);
            map.stretches[place.index].scope = scope;
        }
    });
    std::erase_if(map.stretches, [](const code_stretch& each) { return each.scope == nullptr; });
    return map;
}

} // namespace opsift
