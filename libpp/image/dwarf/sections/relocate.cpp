#include "libpp/image/dwarf/sections/relocate.h"

#include "libpp/image/elf/elf_tables.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr u64 far_from_text = u64{1} << 30;

enum class operation { set, add, subtract };

struct relocation_kind {
    u16 machine;
    u32 type;
    unsigned bits;
    operation effect = operation::set;
};

// The other kinds in debug sections locate thread-local variables.
constexpr relocation_kind kinds[] = {
    {EM_X86_64, R_X86_64_64, 64},
    {EM_X86_64, R_X86_64_32, 32},
    {EM_X86_64, R_X86_64_32S, 32},
    {EM_386, R_386_32, 32},
    {EM_AARCH64, R_AARCH64_ABS64, 64},
    {EM_AARCH64, R_AARCH64_ABS32, 32},
    {EM_ARM, R_ARM_ABS32, 32},
    {EM_PPC64, R_PPC64_ADDR64, 64},
    {EM_PPC64, R_PPC64_ADDR32, 32},
    {EM_PPC, R_PPC_ADDR32, 32},
    {EM_S390, R_390_64, 64},
    {EM_S390, R_390_32, 32},
    // RISC-V's linker shrinks code, so even distances within a function are left to it.
    {EM_RISCV, R_RISCV_64, 64},
    {EM_RISCV, R_RISCV_32, 32},
    {EM_RISCV, R_RISCV_ADD8, 8, operation::add},
    {EM_RISCV, R_RISCV_ADD16, 16, operation::add},
    {EM_RISCV, R_RISCV_ADD32, 32, operation::add},
    {EM_RISCV, R_RISCV_ADD64, 64, operation::add},
    {EM_RISCV, R_RISCV_SUB8, 8, operation::subtract},
    {EM_RISCV, R_RISCV_SUB16, 16, operation::subtract},
    {EM_RISCV, R_RISCV_SUB32, 32, operation::subtract},
    {EM_RISCV, R_RISCV_SUB64, 64, operation::subtract},
};

void apply(const relocation_kind& kind, u64 symbol, std::optional<u64> addend, std::span<char> place,
           std::endian order) {
    const auto byte_at = [&](size_t rank) -> char& {
        return place[order == std::endian::little ? rank : place.size() - 1 - rank];
    };
    u64 held = 0;
    for (size_t rank = 0; rank < place.size(); ++rank)
        held |= u64{static_cast<u8>(byte_at(rank))} << 8 * rank;
    u64 value = symbol + addend.value_or(held);
    if (kind.effect != operation::set)
        value = kind.effect == operation::add ? held + value : held - value;
    for (size_t rank = 0; rank < place.size(); ++rank)
        byte_at(rank) = static_cast<char>(value >> 8 * rank);
}

u64 address_of(const elf_symbol& symbol) {
    if (!symbol.section)
        return symbol.value;
    const bool is_elsewhere = symbol.section->is_code() && !elf_file::is_placed(*symbol.section);
    return symbol.value + (is_elsewhere ? far_from_text : symbol.section->address);
}

} // namespace

void relocate(const elf_file& file, const elf_section& section, std::span<char> contents) {
    const auto known = std::ranges::find(kinds, file.machine(), &relocation_kind::machine);
    for (const elf_section& candidate : file.sections()) {
        if (candidate.info != static_cast<size_t>(&section - file.sections().data()))
            continue;
        const elf_relocation_table table(file, candidate);
        if (table.size() > 0 && known == std::end(kinds))
            fail("{}: relocations for machine {} are not supported", file.path(), file.machine());
        for (size_t index = 0; index < table.size(); ++index) {
            const elf_relocation entry = table[index];
            const auto kind = std::find_if(known, std::end(kinds), [&](const relocation_kind& other) {
                return other.machine == file.machine() && other.type == entry.type;
            });
            if (kind == std::end(kinds))
                continue;
            const size_t size = kind->bits / 8;
            if (entry.symbol >= table.symbols().size() || entry.place > contents.size() ||
                contents.size() - entry.place < size)
                fail("{}: {}: entry {} is out of bounds", file.path(), candidate.name, index);
            apply(*kind, address_of(table.symbols()[entry.symbol]), entry.addend,
                  contents.subspan(entry.place, size), file.order());
        }
    }
}

} // namespace opsift
