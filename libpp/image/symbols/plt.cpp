#include "libpp/image/symbols/plt.h"

#include "libpp/image/elf/elf_tables.h"
#include "libutil++/once.h"
#include "libutil++/words.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace opsift {
namespace {

constexpr size_t longest_name = 4096;

struct stub {
    u64 address;
    u64 size;
};
using stubs_by_slot = std::multimap<u64, stub>;

elf_relocation_table jump_slots(const elf_file& file) {
    const elf_section* table = file.find_section(".rela.plt");
    if (!table)
        table = file.find_section(".rel.plt");
    return {file, table ? *table : elf_section()};
}

// Knows the stubs of GNU ld, gold, lld and mold, with and without branch protection.
std::optional<u64> x86_slot(const elf_file& file, std::string_view code, u64 end) {
    const bool is_protected = text::skip(code, "\xf3\x0f\x1e\xfa") || text::skip(code, "\xf3\x0f\x1e\xfb");
    if (text::skip(code, "\x41\xbb") || text::skip(code, "\xb9")) // mov $index, %r11d or %ecx
        code.remove_prefix(std::min<size_t>(4, code.size()));
    text::skip(code, "\xf2"); // bnd
    if (code.size() < 6)
        return std::nullopt;
    const auto operand = [&] { return static_cast<u64>(i64{load<i32>(code.data(), std::endian::little)}); };
    const bool is_i386 = file.machine() == EM_386;
    if (text::skip(code, "\xff\x25")) // jmp *slot
        return is_i386 ? u32(operand()) : end - code.size() + 4 + operand();
    if (is_i386 && text::skip(code, "\xff\xa3")) { // jmp *offset(%ebx)
        const elf_section* table = file.find_section(".got.plt");
        if (!table)
            table = file.find_section(".got");
        if (table)
            return u32(table->address + operand());
    } else if (is_protected && text::skip(code, "h")) { // push $index: the lazy half of a stub
        const elf_relocation_table slots = jump_slots(file);
        if (const u64 index = operand() / (is_i386 ? sizeof(Elf32_Rel) : 1); index < slots.size())
            return slots[index].place;
    }
    return std::nullopt;
}

void find_x86_stubs(const elf_file& file, const elf_section& section, stubs_by_slot& stubs) {
    const std::string_view code = file.bytes(section);
    // A bare jump with two bytes of padding.
    const bool is_short =
        code.size() >= 8 && code[0] == '\xff' && (code.substr(6, 2) == "\x66\x90" || section.entry_size == 8);
    const size_t size = is_short ? 8 : 16;
    for (size_t at = 0; at + size <= code.size(); at += size)
        if (const std::optional<u64> slot =
                x86_slot(file, code.substr(at, size), section.address + at + size))
            stubs.insert({*slot, {section.address + at, size}});
}

// A stub is `[bti c;] adrp x16, PAGE; ldr x17, [x16, OFFSET]` and two to four more instructions.
void find_arm64_stubs(const elf_file& file, const elf_section& section, stubs_by_slot& stubs) {
    constexpr u32 bti_c = 0xd503245f;
    constexpr u64 longest_stub = 24;
    const std::string_view code = file.bytes(section);
    const auto instruction = [&](size_t at) { return load<u32>(code.data() + at, std::endian::little); };
    for (size_t at = 0; at + 8 <= code.size(); at += 4) {
        const u32 adrp = instruction(at);
        const u32 ldr = instruction(at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        const u32 pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
        const i64 distance = i64{static_cast<i32>(pages << 11) >> 11} * 4096;
        const u64 page = ((section.address + at) & ~u64{4095}) + static_cast<u64>(distance);
        const size_t start = at >= 4 && instruction(at - 4) == bti_c ? at - 4 : at;
        stubs.insert({page + u64{ldr >> 10 & 0xfff} * 8,
                      {section.address + start, std::min<u64>(longest_stub, code.size() - start)}});
    }
}

// A stub is `add ip, pc, N`, one or two `add ip, ip, N` and `ldr pc, [ip, N]!`. GNU ld puts a `bx pc` before
// those that Thumb code jumps to.
void find_arm_stubs(const elf_file& file, const elf_section& section, stubs_by_slot& stubs) {
    const std::string_view code = file.bytes(section);
    const std::endian order = (file.flags() & EF_ARM_BE8) != 0 ? std::endian::little : file.order();
    std::optional<size_t> start;
    u32 slot = 0;
    for (size_t at = 0; at + 4 <= code.size(); at += 4) {
        const auto instruction = load<u32>(code.data() + at, order);
        const u32 added = std::rotr(instruction & 0xff, static_cast<int>(instruction >> 7 & 0x1e));
        if (instruction >> 12 == 0xe28fc) {
            start = at >= 4 && load<u16>(code.data() + at - 4, order) == 0x4778 ? at - 4 : at;
            slot = static_cast<u32>(section.address + at + 8) + added;
        } else if (instruction >> 12 == 0xe28cc) {
            slot += added;
        } else {
            if (start && instruction >> 12 == 0xe5bcf)
                stubs.insert({slot + (instruction & 0xfff), {section.address + *start, at + 4 - *start}});
            start.reset();
        }
    }
}

// On RISC-V, s390 and LoongArch, equal stubs follow a header in the order of their relocations.
void find_ordered_stubs(const elf_file& file, const elf_section& section, stubs_by_slot& stubs) {
    constexpr std::pair<u64, u64> header_and_stub_sizes[] = {{32, 16}, {32, 32}};
    const elf_relocation_table slots = jump_slots(file);
    for (const auto& [header, size] : header_and_stub_sizes)
        if (section.size == header + size * slots.size()) {
            for (size_t index = 0; index < slots.size(); ++index)
                stubs.insert({slots[index].place, {section.address + header + size * index, size}});
            return;
        }
}

// A slot for an indirect function of the file itself has no symbol, only the address of the resolver.
using resolver_names = std::map<u64, const char*>;

resolver_names read_resolvers(const elf_file& file) {
    resolver_names names;
    for (const u32 type : {SHT_DYNSYM, SHT_SYMTAB}) {
        const elf_symbol_table symbols(file, file.find_section(type));
        for (size_t index = 0; index < symbols.size(); ++index)
            if (const elf_symbol symbol = symbols[index]; symbol.type == STT_GNU_IFUNC) {
                const char*& name = names.try_emplace(symbol.value, symbol.name).first->second;
                if (name[0] == '_' && symbol.name[0] != '_')
                    name = symbol.name;
            }
    }
    return names;
}

std::string name_by_resolver(const elf_file& file, const elf_relocation& slot,
                             const once<resolver_names>& resolvers) {
    const std::string_view stored = file.bytes_at(slot.place, 8);
    const u64 resolver = slot.addend.value_or(
        stored.size() >= (file.is_64_bit() ? 8U : 4U) ? load_word(stored.data(), file) : 0);
    const resolver_names& names = resolvers.get([&] { return read_resolvers(file); });
    const auto found = names.find(resolver);
    return found == names.end() ? fmt::format("*ABS*+{:#x}", resolver)
                                : std::string(found->second, strnlen(found->second, longest_name));
}

stubs_by_slot find_stubs(const elf_file& file) {
    stubs_by_slot stubs;
    for (const std::string_view name : {".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt"}) {
        const elf_section* section = file.find_section(name);
        if (!section || !section->is_code())
            continue;
        if (file.machine() == EM_X86_64 || file.machine() == EM_386)
            find_x86_stubs(file, *section, stubs);
        else if (file.machine() == EM_AARCH64)
            find_arm64_stubs(file, *section, stubs);
        else if (file.machine() == EM_ARM)
            find_arm_stubs(file, *section, stubs);
        else if (name == ".plt")
            find_ordered_stubs(file, *section, stubs);
    }
    return stubs;
}

} // namespace

std::vector<plt_entry> find_plt_entries(const elf_file& file) {
    if (file.is_relocatable())
        return {};
    stubs_by_slot stubs = find_stubs(file);
    const once<resolver_names> resolvers;
    std::vector<plt_entry> entries;
    // From the back, because the relocations that name symbols follow a far greater number that do not.
    for (size_t section = file.sections().size(); section-- > 0 && !stubs.empty();) {
        if ((file.sections()[section].flags & SHF_ALLOC) == 0)
            continue;
        const elf_relocation_table table(file, file.sections()[section]);
        for (size_t index = table.size(); index-- > 0 && !stubs.empty();) {
            const elf_relocation slot = table[index];
            const auto [first, last] = stubs.equal_range(slot.place);
            if (first == last)
                continue;
            const char* symbol =
                slot.symbol < table.symbols().size() ? table.symbols()[slot.symbol].name : "";
            const std::string name = *symbol != '\0' ? std::string(symbol, strnlen(symbol, longest_name))
                                                     : name_by_resolver(file, slot, resolvers);
            for (auto at = first; at != last; ++at)
                entries.push_back({at->second.address, at->second.size, name + "@plt"});
            stubs.erase(first, last);
        }
    }
    return entries;
}

} // namespace opsift
