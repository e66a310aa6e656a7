#include "libpp/image/dwarf/sections/eh_frame.h"

#include "libpp/image/dwarf/sections/numbers.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <map>

namespace opsift {
namespace {

constexpr u8 format_bits = 0x0f;

u64 read_encoded(byte_cursor& in, u8 encoding, const elf_file& file) {
    switch (encoding & format_bits) {
    case DW_EH_PE_uleb128:
        return read_uleb(in);
    case DW_EH_PE_sleb128:
        return read_sleb(in);
    case DW_EH_PE_udata2:
        return in.read<u16>();
    case DW_EH_PE_sdata2:
        return static_cast<u64>(in.read<std::int16_t>());
    case DW_EH_PE_udata4:
        return in.read<u32>();
    case DW_EH_PE_sdata4:
        return static_cast<u64>(in.read<i32>());
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return in.read<u64>();
    default:
        return read_word(in, file.is_64_bit() ? 8 : 4);
    }
}

byte_cursor cursor_on(const u8* begin, size_t size, const elf_file& file) {
    return {{reinterpret_cast<const char*>(begin), size}, file.order(), file.path()};
}

// How the entries that share a CIE encode their addresses.
u8 address_encoding(const Dwarf_CIE& common, const elf_file& file) {
    byte_cursor data = cursor_on(common.augmentation_data, common.augmentation_data_size, file);
    for (const char letter : std::string_view(common.augmentation))
        if (letter == 'R')
            return data.read<u8>();
        else if (letter == 'L')
            data.skip(1);
        else if (letter == 'P')
            read_encoded(data, data.read<u8>(), file);
    return DW_EH_PE_absptr;
}

// From .eh_frame_hdr in the one form that linkers write and unwinders search: a version, three encodings,
// where .eh_frame is, a count, and for each function its start and its entry. Empty if there is no such
// index.
std::vector<u64> indexed_starts(const elf_file& file) {
    constexpr size_t header_size = 12;
    constexpr size_t entry_size = 8;
    const elf_section* section = file.find_section(".eh_frame_hdr");
    const std::string_view bytes = section ? file.bytes(*section) : std::string_view();
    if (bytes.size() < header_size || bytes[0] != 1 || bytes[1] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        bytes[2] != DW_EH_PE_udata4 || bytes[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return {};
    std::vector<u64> starts(std::min<size_t>(load<u32>(bytes.data() + 8, file.order()),
                                             (bytes.size() - header_size) / entry_size));
    for (size_t at = 0; at < starts.size(); ++at)
        starts[at] = section->address +
                     static_cast<u64>(load<i32>(bytes.data() + header_size + at * entry_size, file.order()));
    file.release(bytes);
    return starts;
}

} // namespace

std::vector<u64> find_function_starts(const elf_file& file) {
    std::vector<u64> starts = indexed_starts(file);
    if (starts.empty())
        for (const auto [begin, end] : find_function_bounds(file))
            if (begin < end)
                starts.push_back(begin);
    if (!std::ranges::is_sorted(starts))
        std::ranges::sort(starts);
    return starts;
}

std::vector<address_range> find_function_bounds(const elf_file& file) {
    const elf_section* section = file.find_section(".eh_frame");
    if (!section || file.is_relocatable())
        return {};
    const std::string_view bytes = file.bytes(*section);
    Elf_Data data{.d_buf = const_cast<char*>(bytes.data()), .d_type = ELF_T_BYTE, .d_size = bytes.size()};
    const auto* identity = reinterpret_cast<const u8*>(file.bytes().data());

    std::vector<address_range> functions;
    std::map<Dwarf_Off, u8> encodings;
    Dwarf_CFI_Entry entry;
    try {
        for (Dwarf_Off at = 0, next = 0; dwarf_next_cfi(identity, &data, true, at, &next, &entry) == 0;
             at = next) {
            if (dwarf_cfi_cie_p(&entry)) {
                encodings[at] = address_encoding(entry.cie, file);
            } else if (const auto common = encodings.find(entry.fde.CIE_pointer); common != encodings.end()) {
                byte_cursor in = cursor_on(entry.fde.start, entry.fde.end - entry.fde.start, file);
                u64 begin = read_encoded(in, common->second, file);
                if ((common->second & ~format_bits) == DW_EH_PE_pcrel)
                    begin += section->address + (entry.fde.start - static_cast<const u8*>(data.d_buf));
                if (!file.is_64_bit())
                    begin = static_cast<u32>(begin);
                functions.push_back({begin, begin + read_encoded(in, common->second, file)});
            }
        }
    } catch (const too_short&) {
        return functions;
    }
    return functions;
}

} // namespace opsift
