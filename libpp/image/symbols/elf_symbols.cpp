#include "libpp/image/symbols/elf_symbols.h"

#include "libpp/image/dwarf/sections/frame_table.h"
#include "libpp/image/symbols/go_table.h"
#include "libpp/image/symbols/plt.h"
#include "libutil++/hash.h"
#include "libutil++/parallel.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <tuple>
#include <utility>

namespace opsift {
namespace {

constexpr std::string_view unnamed_prefix = "anonymous symbol from section ";
constexpr u16 loongarch = 258; // older C libraries lack EM_LOONGARCH
constexpr size_t longest_copied_name = 4096;

// Marks that assemblers leave inside functions: ARM's and RISC-V's mapping symbols, and local labels.
bool is_marker(std::string_view name) {
    if (name.size() >= 2 && name[0] == '$' &&
        std::string_view("atdx").find(name[1]) != std::string_view::npos)
        return name.size() == 2 || name[2] == '.' || name.starts_with("$xrv");
    return name.starts_with(".L") || name == "gcc2_compiled.";
}

// OProfile's choice among aliases.
bool is_better_alias(const table_symbol& left, const table_symbol& right) {
    const auto faults = [](const table_symbol& symbol) {
        const symbol_binding binding = symbol.binding;
        const char first = symbol.name[0];
        return std::tuple(
            binding == symbol_binding::invented, first == 'L' && std::strcmp(symbol.name, "Letext") == 0,
            first == 'a' && std::strncmp(symbol.name, unnamed_prefix.data(), unnamed_prefix.size()) == 0,
            binding == symbol_binding::local, first == '_', binding == symbol_binding::weak,
            u32{symbol.ordinal});
    };
    return faults(left) < faults(right);
}

symbol_binding binding_of(const elf_symbol& symbol) {
    if (symbol.binding == STB_LOCAL)
        return symbol_binding::local;
    return symbol.binding == STB_WEAK ? symbol_binding::weak : symbol_binding::global;
}

bool has_function_type(const elf_symbol& symbol) {
    return symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
}

bool is_wanted_export(const elf_symbol& symbol, symbol_set kind) {
    return symbol.section && symbol.size != 0 &&
           (symbol.type == STT_OBJECT ? kind == symbol_set::data : symbol.type != STT_TLS);
}

// Of their hashes, so that only the same addresses have the same sum.
size_t sum_addresses(const elf_symbol_table& symbols, size_t first, symbol_set kind) {
    size_t sum = 0;
    for (size_t index = first; index < symbols.size(); ++index)
        if (const elf_symbol symbol = symbols[index]; is_wanted_export(symbol, kind))
            sum += hash_bytes()(symbol.value);
    return sum;
}

} // namespace

elf_symbols::elf_symbols(const elf_file& binary, const elf_file* debug_file, const elf_file* mini_debug_file,
                         symbol_set kind, const std::function<const go_table*()>& go_functions)
    : binary_(binary), kind_(kind) {
    const std::vector<plt_entry> stubs =
        kind == symbol_set::data ? std::vector<plt_entry>() : find_plt_entries(binary);
    size_t most = stubs.size();
    for (const elf_file* file : {&binary, debug_file})
        if (file)
            most += elf_symbol_table(*file, file->find_section(SHT_SYMTAB)).size();
    found_.reserve(most);
    // A sparse file can claim far more symbols than it holds.
    populate_up_to(workers{1}, found_, size_t{1} << 20);

    read(binary, SHT_SYMTAB);
    if (debug_file)
        read(*debug_file, SHT_SYMTAB);
    const bool has_table = !found_.empty();
    if (!has_table) {
        read(binary, SHT_DYNSYM);
        // MiniDebugInfo holds only what .dynsym lacks.
        if (mini_debug_file)
            read(*mini_debug_file, SHT_SYMTAB);
        if (const go_table* table = kind == symbol_set::data ? nullptr : go_functions())
            add_go_functions(*table);
    }
    // With nothing but its stubs named, a stripped program would look as if it had symbols.
    if (!found_.empty() || kind == symbol_set::code_and_unwind_entries)
        for (const plt_entry& stub : stubs)
            invent(stub.address, stub.size, stub.name);
    make_table();
    if (has_table && may_lack_exports())
        add_missing_exports(mini_debug_file);
    if (kind == symbol_set::code_and_unwind_entries)
        add_unwind_entries();
}

// Of what has been found, and what the table has already.
void elf_symbols::make_table() {
    found_.insert(found_.end(), table_.all_symbols().begin(), table_.all_symbols().end());
    table_ = symbol_table(std::exchange(found_, {}), is_better_alias);
    // A symbol with a true size never reaches past it.
    if (std::ranges::any_of(table_.all_symbols(), [](const table_symbol& symbol) {
            return !symbol.has_true_size && symbol.binding != symbol_binding::invented;
        }))
        stop_at_unnamed_functions();
}

// .symtab nearly always has all of .dynsym, but `strip -K` and the like leave only a part. A program may
// export all that it has, so this looks at no more than it must.
bool elf_symbols::may_lack_exports() const {
    const elf_symbol_table exports(binary_, binary_.find_section(SHT_DYNSYM));
    // In such a program the global symbols of both tables are the same, which a sum shows without searching.
    const elf_section* table = binary_.find_section(SHT_SYMTAB);
    if (const elf_symbol_table all(binary_, table); table && all.size() - table->info <= exports.size()) {
        const bool are_same = sum_addresses(all, table->info, kind_) == sum_addresses(exports, 0, kind_);
        binary_.release(binary_.bytes(*table));
        if (are_same)
            return false;
    }
    constexpr size_t batch_size = 512;
    std::array<u64, batch_size> addresses;
    std::array<u32, batch_size> known;
    for (size_t next = 0; next < exports.size();) {
        size_t count = 0;
        for (; next < exports.size() && count < batch_size; ++next) {
            const elf_symbol symbol = exports[next];
            addresses[count] = symbol.value;
            count += is_wanted_export(symbol, kind_) ? 1 : 0;
        }
        table_.find({addresses.data(), count}, known, std::identity());
        for (size_t at = 0; at < count; ++at)
            if (known[at] == symbol_source::uncovered || table_.address_of(known[at]) != addresses[at])
                return true;
    }
    return false;
}

void elf_symbols::add_missing_exports(const elf_file* mini_debug_file) {
    read(binary_, SHT_DYNSYM);
    if (mini_debug_file)
        read(*mini_debug_file, SHT_SYMTAB);
    std::erase_if(found_, [&](const table_symbol& symbol) {
        const u32 known = table_.find(symbol.address);
        return known != symbol_source::uncovered && table_.address_of(known) == symbol.address;
    });
    if (!found_.empty())
        make_table();
}

// As in OProfile a symbol reaches to the next, but the next function may have lost its symbol. Most binaries
// have no such function, and finding that out takes one pass over two sorted lists.
void elf_symbols::stop_at_unnamed_functions() {
    const std::vector<u64> starts = frame_table(binary_).starts();
    binary_.release(binary_.frame_index().second);
    hash_map<u64, u64> stated_ends; // of the symbols in which another function starts, by their addresses
    auto next = starts.begin();
    for (u32 index = 0; index < table_.size() && next != starts.end(); ++index) {
        const u64 address = table_.address_of(index);
        while (next != starts.end() && *next <= address)
            ++next;
        if (next != starts.end() && *next < table_.end_of(index) &&
            table_[index].binding != symbol_binding::invented)
            stated_ends.emplace(address, address + 1);
    }
    if (stated_ends.empty())
        return;
    for (const table_symbol& alias : table_.all_symbols())
        if (const auto known = stated_ends.find(alias.address); known != stated_ends.end())
            known->second = std::max(known->second, alias.address + capped_size(entry_of(alias).size));
    for (const auto& [address, end] : stated_ends) {
        const u32 index = table_.find(address);
        const auto other = std::ranges::lower_bound(starts, end);
        if (index != symbol_source::uncovered && other != starts.end() && *other > address &&
            *other < table_.end_of(index))
            table_.cut(index, *other);
    }
}

// Blank for a symbol that we made up.
elf_symbol elf_symbols::entry_of(const table_symbol& symbol) const {
    const u32 ordinal = symbol.ordinal;
    for (const read_table& table : tables_)
        if (ordinal >= table.first_ordinal && ordinal - table.first_ordinal < table.entries.size())
            return table.entries[ordinal - table.first_ordinal];
    return {};
}

bool elf_symbols::is_function(const table_symbol& symbol) const {
    return has_function_type(entry_of(symbol));
}

void elf_symbols::read(const elf_file& file, u32 table_type) {
    const elf_section* section = file.find_section(table_type);
    const elf_symbol_table symbols(file, section);
    if (symbols.size() >= table_symbol::most_ordinals - next_ordinal_)
        fail("{}: more than {} symbols", file.path(), table_symbol::most_ordinals);
    tables_.push_back({next_ordinal_, symbols});
    files_.push_back({next_ordinal_, ""});
    const elf_section* last_section = nullptr; // nearly always the next symbol's too
    bool is_placed = false;
    for (size_t index = 0; index < symbols.size(); ++index, ++next_ordinal_) {
        elf_symbol symbol = symbols[index];
        if (symbol.type == STT_FILE)
            files_.push_back({next_ordinal_, symbol.name});
        if (symbol.section != std::exchange(last_section, symbol.section))
            is_placed = symbol.section && elf_file::is_placed(*symbol.section);
        if (!is_placed || symbol.type == STT_SECTION)
            continue;
        if (file.is_relocatable())
            symbol.value += symbol.section->address;
        if (kind_ == symbol_set::data)
            add_data(symbol);
        else
            add_code(file, symbol, table_type == SHT_DYNSYM);
    }
    if (section)
        file.release(file.bytes(*section));
}

inline void elf_symbols::add_code(const elf_file& file, elf_symbol& symbol, bool is_dynamic) {
    if ((symbol.section->flags & SHF_EXECINSTR) == 0 && !follow_descriptor(file, symbol))
        return;
    // The lowest bit says that the function is in Thumb or microMIPS code.
    if (has_function_type(symbol) && (file.machine() == EM_ARM || file.machine() == EM_MIPS))
        symbol.value &= ~u64{1};
    const u64 position = symbol.value - symbol.section->address;
    if (position >= symbol.section->size || (is_dynamic && symbol.size == 0))
        return;
    // A function with a size is no marker, and not looking at its name leaves the string table unread.
    if ((!has_function_type(symbol) || symbol.size == 0) && is_marker(symbol.name))
        return;
    // For the linker to shrink code, Clang keeps the local labels of these machines, without their names.
    if (!symbol.is_named && symbol.size == 0 && (file.machine() == EM_RISCV || file.machine() == loongarch))
        return;
    if (!symbol.is_named)
        symbol.name = invented_names_.keep(std::string(unnamed_prefix) + symbol.section->name).data();
    const u64 room = symbol.section->size - position;
    add(symbol, is_dynamic ? std::min(room, symbol.size) : room, is_dynamic);
}

// In the first 64-bit PowerPC ABI, a function's symbol is that of a descriptor, which points at the code.
bool elf_symbols::follow_descriptor(const elf_file& file, elf_symbol& symbol) {
    if (file.machine() != EM_PPC64 || file.is_relocatable() || symbol.section->name != ".opd")
        return false;
    const std::string_view descriptor = binary_.bytes_at(symbol.value, sizeof(u64));
    if (descriptor.size() < sizeof(u64))
        return false;
    symbol.value = load<u64>(descriptor.data(), binary_.order());
    symbol.section = binary_.code_section_at(symbol.value);
    symbol.name =
        invented_names_.keep("." + std::string(symbol.name, strnlen(symbol.name, longest_copied_name)))
            .data();
    return symbol.section != nullptr;
}

void elf_symbols::add_data(const elf_symbol& symbol) {
    if ((symbol.type == STT_OBJECT || has_function_type(symbol)) && symbol.size != 0 && symbol.is_named)
        add(symbol, symbol.size, true);
}

inline void elf_symbols::add(const elf_symbol& symbol, u64 size, bool has_true_size) {
    found_.emplace_back() = table_symbol{symbol.value,  symbol.name,        capped_size(size),
                                         next_ordinal_, binding_of(symbol), has_true_size};
}

void elf_symbols::invent(u64 address, u64 size, std::string_view name) {
    found_.push_back(table_symbol{address, invented_names_.keep(name).data(), capped_size(size),
                                  next_ordinal_++, symbol_binding::invented, false});
}

void elf_symbols::add_go_functions(const go_table& table) {
    constexpr std::string_view middle_dot = "\xc2\xb7"; // which Go's linker writes as "." in a symbol table
    for (const go_table::function& each : table.functions()) {
        const char* name = each.name;
        if (each.size == 0 || name[0] == '\0')
            continue;
        std::string spelt(name, strnlen(name, longest_copied_name));
        if (spelt.size() < longest_copied_name && spelt.find(middle_dot) != std::string::npos) {
            for (size_t at = 0; (at = spelt.find(middle_dot, at)) != std::string::npos;)
                spelt.replace(at, middle_dot.size(), ".");
            name = invented_names_.keep(spelt).data();
        }
        found_.push_back(table_symbol{each.address, name, capped_size(each.size), next_ordinal_++,
                                      symbol_binding::global, true});
    }
}

void elf_symbols::add_unwind_entries() {
    for (const auto [begin, end] : find_function_bounds(binary_))
        if (begin < end && table_.find(begin) == symbol_source::uncovered && binary_.code_section_at(begin))
            invent(begin, end - begin, fmt::format("sub_{:x}", begin));
    make_table();
}

std::string_view elf_symbols::source_file(const table_symbol& symbol) const {
    if (symbol.binding != symbol_binding::local)
        return {};
    return (std::ranges::upper_bound(files_, u32{symbol.ordinal}, {}, &file_symbol::ordinal) - 1)->name;
}

std::optional<u64> find_symbol_address(const elf_file& file, std::string_view name) {
    const elf_symbol_table symbols(file, file.find_section(SHT_SYMTAB));
    for (size_t index = symbols.size(); index-- > 0;)
        if (const elf_symbol symbol = symbols[index]; symbol.name == name)
            return symbol.value;
    return std::nullopt;
}

} // namespace opsift
