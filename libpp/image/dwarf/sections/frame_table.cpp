#include "libpp/image/dwarf/sections/frame_table.h"

#include "libpp/image/dwarf/sections/numbers.h"

#include <dwarf.h>

#include <algorithm>

namespace opsift {
namespace {

constexpr u8 format_bits = 0x0f;
constexpr size_t index_header_size = 12;
constexpr size_t index_entry_size = 8;

// The start that CIEs and FDEs have alike.
struct framed_entry {
    byte_cursor rest;
    std::optional<u64> common_at; // nothing for a CIE
    u64 end = 0;
};

// Throws too_short at the entry of length 0 that ends a section.
framed_entry framed_at(const frame_section& section, u64 position) {
    byte_cursor in(section.bytes, section.order, {});
    in.seek(position);
    u64 length = in.read<u32>();
    const bool is_long = length == ~u32{0};
    length = is_long ? in.read<u64>() : length;
    const u64 id_at = in.position();
    byte_cursor rest(in.take(length), section.order, {});
    const u64 id = read_word(rest, is_long ? 8 : 4);
    const u64 common_id = !section.is_debug_frame ? 0 : is_long ? ~u64{0} : ~u32{0};
    if (id == common_id)
        return {rest, std::nullopt, in.position()};
    return {rest, section.is_debug_frame ? id : id_at - id, in.position()};
}

std::optional<common_frame_entry> common_entry_at(const frame_section& section, u64 position) {
    auto [in, common_at, end] = framed_at(section, position);
    const auto version = in.read<u8>();
    const std::string_view augmentation = read_string(in);
    common_frame_entry common{.has_augmentation_data = augmentation.starts_with('z')};
    if (common_at || (version != 1 && version != 3 && version != 4))
        return std::nullopt;
    in.skip(version == 4 ? 2 : 0); // the sizes of an address and a segment
    common.code_factor = read_uleb(in);
    common.data_factor = static_cast<i64>(read_sleb(in));
    common.return_register = version == 1 ? in.read<u8>() : static_cast<u32>(read_uleb(in));
    byte_cursor data(in.take(common.has_augmentation_data ? read_uleb(in) : 0), section.order, {});
    for (const char letter : augmentation) {
        if (letter == 'R')
            common.address_encoding = data.read<u8>();
        else if (letter == 'L')
            data.skip(1);
        else if (letter == 'P')
            section.read_address(data, data.read<u8>());
        else if (letter == 'S')
            common.is_signal_frame = true;
        else if (!common.has_augmentation_data)
            return std::nullopt; // Nothing says where the instructions are.
    }
    common.instructions = in.rest();
    return common;
}

frame_entry read_entry(const frame_section& section, const common_frame_entry& common, byte_cursor in) {
    const u64 begin = section.read_address(in, common.address_encoding);
    const u64 size = section.read_address(in, common.address_encoding & format_bits);
    in.skip(common.has_augmentation_data ? read_uleb(in) : 0);
    return {common, {begin, begin + size}, in.rest()};
}

// Calls visit(entry, position).
template <class Visit>
void for_each_entry(const frame_section& section, Visit visit) {
    std::optional<u64> known_at;
    std::optional<common_frame_entry> common;
    try {
        for (u64 position = 0; position < section.bytes.size();) {
            const framed_entry next = framed_at(section, position);
            if (next.common_at && std::exchange(known_at, next.common_at) != next.common_at)
                common = common_entry_at(section, *next.common_at);
            if (next.common_at && common)
                visit(read_entry(section, *common, next.rest), position);
            position = next.end;
            if (section.bytes.substr(position, sizeof(u32)).find_first_not_of('\0') == std::string_view::npos)
                return;
        }
    } catch (const too_short&) {
        return;
    }
}

u64 read_in_format(byte_cursor& in, u8 format, bool is_64_bit) {
    switch (format) {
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
        return read_word(in, is_64_bit ? 8 : 4);
    }
}

} // namespace

u64 frame_section::read_address(byte_cursor& in, u8 encoding) const {
    const u64 here = address + static_cast<u64>(in.rest().data() - bytes.data());
    u64 value = read_in_format(in, encoding & format_bits, is_64_bit);
    if ((encoding & ~format_bits) == DW_EH_PE_pcrel)
        value += here;
    return is_64_bit ? value : static_cast<u32>(value);
}

frame_section frame_section_of(const elf_file& file, std::string_view name) {
    const elf_section* section = file.is_relocatable() ? nullptr : file.find_section(name);
    if (!section)
        return {};
    return {file.bytes(*section), section->address, file.order(), file.is_64_bit(), name == ".debug_frame"};
}

frame_table::frame_table(const frame_section& section) : section_(section) {
    index_all();
}

// .eh_frame_hdr is read in the one form that linkers write and unwinders search: a version, three encodings,
// where .eh_frame is, a count, and for each function its start and its entry.
frame_table::frame_table(const elf_file& file) : section_(frame_section_of(file, ".eh_frame")) {
    const auto [address, bytes] = file.frame_index();
    if (bytes.size() < index_header_size || bytes[0] != 1 || bytes[1] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        bytes[2] != DW_EH_PE_udata4 || bytes[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        index_all();
        return;
    }
    linkers_origin_ = address;
    linkers_index_ = bytes.substr(index_header_size);
    const u64 count = std::min<u64>(load<u32>(bytes.data() + 8, file.order()), size());
    linkers_index_ = linkers_index_.substr(0, static_cast<size_t>(count * index_entry_size));
    // A binary can do without section headers.
    if (section_.bytes.empty()) {
        const u64 start = address + 4 + static_cast<u64>(load<i32>(bytes.data() + 4, file.order()));
        section_ = {file.loaded_from(start), start, file.order(), file.is_64_bit()};
    }
}

void frame_table::index_all() {
    for_each_entry(section_, [&](const frame_entry& entry, u64 position) {
        if (entry.code.begin < entry.code.end)
            own_index_.push_back({entry.code.begin, position});
    });
    std::ranges::stable_sort(own_index_, {}, &indexed::start);
}

size_t frame_table::size() const {
    return own_index_.size() + linkers_index_.size() / index_entry_size;
}

[[gnu::always_inline]] inline frame_table::indexed frame_table::operator[](size_t index) const {
    if (linkers_index_.empty())
        return own_index_[index];
    const auto field = [&](size_t at) {
        return linkers_origin_ + static_cast<u64>(load<i32>(
                                     linkers_index_.data() + index * index_entry_size + at, section_.order));
    };
    return {field(0), field(sizeof(i32)) - section_.address};
}

std::optional<frame_entry> frame_table::entry_at(u64 address) const {
    if (size() == 0)
        return std::nullopt;
    size_t last = 0; // of those that start at or below the address
    for (size_t left = size(); left > 1; left -= left / 2) {
        // The linker's index of a large program is too big for the cache, so both next steps are fetched.
        if (!linkers_index_.empty())
            for (const size_t next : {last + left / 4, last + left / 2 + left / 4})
                __builtin_prefetch(linkers_index_.data() + next * index_entry_size);
        last += (*this)[last + left / 2].start <= address ? left / 2 : 0;
    }
    try {
        const framed_entry found = framed_at(section_, (*this)[last].position);
        const auto common = found.common_at ? common_entry_at(section_, *found.common_at) : std::nullopt;
        if (!common)
            return std::nullopt;
        const frame_entry entry = read_entry(section_, *common, found.rest);
        return address >= entry.code.begin && address < entry.code.end ? std::optional(entry) : std::nullopt;
    } catch (const too_short&) {
        return std::nullopt;
    }
}

std::vector<u64> frame_table::starts() const {
    std::vector<u64> found(size());
    for (size_t index = 0; index < found.size(); ++index)
        found[index] = (*this)[index].start;
    if (!std::ranges::is_sorted(found))
        std::ranges::sort(found);
    return found;
}

std::vector<address_range> find_function_bounds(const elf_file& file) {
    std::vector<address_range> functions;
    for_each_entry(frame_section_of(file, ".eh_frame"),
                   [&](const frame_entry& entry, u64 /*position*/) { functions.push_back(entry.code); });
    return functions;
}

} // namespace opsift
