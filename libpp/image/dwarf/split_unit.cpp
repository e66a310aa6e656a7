#include "libpp/image/dwarf/split_unit.h"

#include "libpp/image/dwarf/sections/numbers.h"

#include <dwarf.h>

namespace opsift {
namespace {

u64 id_of(Dwarf_Die& skeleton) {
    u64 id = 0;
    dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
    return id;
}

// With Clang's -gsplit-dwarf=single the file is the object itself, which has the skeleton too.
plain_dwarf split_sections(const std::string& path) {
    return {elf_file(regular_file(path)),
            {".debug_info.dwo", ".debug_abbrev.dwo", ".debug_str.dwo", ".debug_str_offsets.dwo",
             ".debug_rnglists.dwo"},
            workers{1}};
}

} // namespace

std::string split_file_name(Dwarf_Die& unit) {
    const std::string_view name = text_of(unit, DW_AT_dwo_name);
    return std::string(name.empty() ? text_of(unit, DW_AT_GNU_dwo_name) : name);
}

std::unique_ptr<split_unit> split_unit::open(Dwarf_Die& skeleton, const elf_file& program,
                                             const std::vector<std::string>& paths) {
    for (const std::string& path : paths)
        if (auto unit = std::make_unique<split_unit>(split_sections(path), program); unit->join(skeleton))
            return unit;
    return nullptr;
}

std::unique_ptr<split_unit> split_unit::open(Dwarf_Die& skeleton, const elf_file& program,
                                             const debug_package& package) {
    if (std::optional<plain_dwarf> sections = package.extract(id_of(skeleton)))
        if (auto unit = std::make_unique<split_unit>(std::move(*sections), program); unit->join(skeleton))
            return unit;
    return nullptr;
}

split_unit::split_unit(plain_dwarf sections, const elf_file& program)
    : program_(program), plain_(std::move(sections)), file_(plain_.file()), handle_(plain_.open()),
      addresses_(program.bytes_of(".debug_addr")) {}

bool split_unit::join(Dwarf_Die& skeleton) {
    const u64 wanted = id_of(skeleton);
    first_address_ =
        number_of(skeleton, DW_AT_addr_base).value_or(number_of(skeleton, DW_AT_GNU_addr_base).value_or(0));
    first_list_ = number_of(skeleton, DW_AT_GNU_ranges_base).value_or(0);
    dwarf_lowpc(&skeleton, &base_address_);

    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(handle_.dwarf.get(), unit, &unit, &version_, nullptr, &root_, nullptr) == 0;) {
        u64 id = 0;
        if (dwarf_cu_info(unit, nullptr, nullptr, nullptr, nullptr, &id, &address_size_, &offset_size_) ==
                0 &&
            id == wanted)
            return true;
    }
    return false;
}

u64 split_unit::address(u64 index) const {
    byte_cursor in(addresses_, program_.order(), program_.path());
    in.seek(first_address_);
    in.take(index, address_size_);
    return read_word(in, address_size_);
}

void split_unit::read_ranges(Dwarf_Die& entry, std::vector<address_range>& ranges) const {
    ranges.clear();
    Dwarf_Attribute attribute;
    if (const std::optional<u64> low = number_of(entry, DW_AT_low_pc);
        low && dwarf_attr(&entry, DW_AT_high_pc, &attribute)) {
        const u64 begin = address(*low);
        const u64 high = number_of(entry, DW_AT_high_pc).value_or(0);
        const bool is_index = attribute.form == DW_FORM_addrx || attribute.form == DW_FORM_GNU_addr_index;
        ranges.push_back({begin, is_index ? address(high) : begin + high});
    } else if (dwarf_attr(&entry, DW_AT_ranges, &attribute)) {
        // As it is stored: libdw would add to it what it takes for the start of the unit's lists.
        const std::string_view bytes = file_.bytes();
        byte_cursor value(bytes, file_.order(), file_.path());
        value.seek(static_cast<u64>(reinterpret_cast<const char*>(attribute.valp) - bytes.data()));
        const bool is_index = attribute.form == DW_FORM_rnglistx;
        const u64 list = is_index ? read_uleb(value) : read_word(value, offset_size_);
        if (version_ >= 5)
            read_list(list, is_index, ranges);
        else
            read_old_list(first_list_ + list, ranges);
    }
}

void split_unit::read_list(u64 offset, bool is_index, std::vector<address_range>& ranges) const {
    byte_cursor in(file_.bytes_of(".debug_rnglists.dwo"), file_.order(), file_.path());
    if (is_index) {
        const u64 header_size = offset_size_ == 8 ? 20 : 12;
        in.seek(header_size);
        in.take(offset, offset_size_);
        offset = header_size + read_word(in, offset_size_);
    }
    in.seek(offset);
    u64 base = base_address_;
    for (u8 kind = 0; (kind = in.read<u8>()) != DW_RLE_end_of_list;) {
        const u64 first = read_uleb(in);
        switch (kind) {
        case DW_RLE_base_addressx:
            base = address(first);
            break;
        case DW_RLE_startx_endx:
            ranges.push_back({address(first), address(read_uleb(in))});
            break;
        case DW_RLE_startx_length:
            ranges.push_back({address(first), address(first) + read_uleb(in)});
            break;
        case DW_RLE_offset_pair:
            ranges.push_back({base + first, base + read_uleb(in)});
            break;
        default:
            fail("{}: a range list has an entry of kind {}", file_.path(), kind);
        }
    }
}

// In GNU's extension to DWARF 4, the lists stay in the program.
void split_unit::read_old_list(u64 offset, std::vector<address_range>& ranges) const {
    byte_cursor in(program_.bytes_of(".debug_ranges"), program_.order(), program_.path());
    in.seek(offset);
    const u64 selects_base = address_size_ == 8 ? ~u64{0} : ~u32{0};
    for (u64 base = base_address_;;) {
        const u64 begin = read_word(in, address_size_);
        const u64 end = read_word(in, address_size_);
        if (begin == 0 && end == 0)
            return;
        if (begin == selects_base)
            base = end;
        else
            ranges.push_back({base + begin, base + end});
    }
}

} // namespace opsift
