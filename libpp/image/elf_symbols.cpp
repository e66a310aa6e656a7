#include "libpp/image/elf_symbols.h"

#include "libpp/image/dwarf/eh_frame.h"
#include "libpp/image/elf_tables.h"
#include "libpp/image/plt.h"
#include "libutil++/parallel.h"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace opsift {
namespace {

constexpr std::string_view unnamed_prefix = "anonymous symbol from section ";
constexpr u16 loongarch = 258; // older C libraries lack EM_LOONGARCH
constexpr size_t longest_descriptor_name = 4096;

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
        return std::tuple(binding == symbol_binding::invented, std::strcmp(symbol.name, "Letext") == 0,
                          std::strncmp(symbol.name, unnamed_prefix.data(), unnamed_prefix.size()) == 0,
                          binding == symbol_binding::local, symbol.name[0] == '_',
                          binding == symbol_binding::weak, u32{symbol.ordinal});
    };
    return faults(left) < faults(right);
}

symbol_binding binding_of(const elf_symbol& symbol) {
    if (symbol.binding == STB_LOCAL)
        return symbol_binding::local;
    return symbol.binding == STB_WEAK ? symbol_binding::weak : symbol_binding::global;
}

bool is_function(const elf_symbol& symbol) {
    return symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
}

const elf_section* code_section_at(const elf_file& file, u64 address) {
    for (const elf_section& section : file.sections())
        if (section.is_code() && address - section.address < section.size)
            return &section;
    return nullptr;
}

} // namespace

elf_symbols::elf_symbols(const elf_file& binary, const elf_file* debug_file, const elf_file* mini_debug_file,
                         symbol_set kind)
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
    if (found_.empty()) {
        read(binary, SHT_DYNSYM);
        // MiniDebugInfo holds only what .dynsym lacks.
        if (mini_debug_file)
            read(*mini_debug_file, SHT_SYMTAB);
    }
    // With nothing but its stubs named, a stripped program would look as if it had symbols.
    if (!found_.empty() || kind == symbol_set::code_and_unwind_entries)
        for (const plt_entry& stub : stubs)
            invent(stub.address, stub.size, stub.name);
    if (kind == symbol_set::code_and_unwind_entries)
        add_unwind_entries();
    table_ = symbol_table(std::move(found_), is_better_alias);
}

void elf_symbols::read(const elf_file& file, u32 table_type) {
    const elf_section* section = file.find_section(table_type);
    const elf_symbol_table symbols(file, section);
    if (symbols.size() >= table_symbol::most_ordinals - next_ordinal_)
        fail("{}: more than {} symbols", file.path(), table_symbol::most_ordinals);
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

void elf_symbols::add_code(const elf_file& file, elf_symbol& symbol, bool is_dynamic) {
    if ((symbol.section->flags & SHF_EXECINSTR) == 0 && !follow_descriptor(file, symbol))
        return;
    // The lowest bit says that the function is in Thumb or microMIPS code.
    if (is_function(symbol) && (file.machine() == EM_ARM || file.machine() == EM_MIPS))
        symbol.value &= ~u64{1};
    const u64 position = symbol.value - symbol.section->address;
    if (position >= symbol.section->size || (is_dynamic && symbol.size == 0))
        return;
    // A function with a size is no marker, and not looking at its name leaves the string table unread.
    if ((!is_function(symbol) || symbol.size == 0) && is_marker(symbol.name))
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
    symbol.section = code_section_at(binary_, symbol.value);
    symbol.name =
        invented_names_.keep("." + std::string(symbol.name, strnlen(symbol.name, longest_descriptor_name)))
            .data();
    return symbol.section != nullptr;
}

void elf_symbols::add_data(const elf_symbol& symbol) {
    if ((symbol.type == STT_OBJECT || is_function(symbol)) && symbol.size != 0 && symbol.is_named)
        add(symbol, symbol.size, true);
}

void elf_symbols::add(const elf_symbol& symbol, u64 size, bool has_true_size) {
    found_.emplace_back() = table_symbol{symbol.value,  symbol.name,        capped_size(size),
                                         next_ordinal_, binding_of(symbol), has_true_size};
}

void elf_symbols::invent(u64 address, u64 size, std::string_view name) {
    found_.push_back(table_symbol{address, invented_names_.keep(name).data(), capped_size(size),
                                  next_ordinal_++, symbol_binding::invented, false});
}

void elf_symbols::add_unwind_entries() {
    const symbol_table named(found_, is_better_alias);
    for (const auto [begin, end] : find_function_bounds(binary_))
        if (begin < end && named.find(begin) == symbol_source::uncovered && code_section_at(binary_, begin))
            invent(begin, end - begin, fmt::format("sub_{:x}", begin));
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
