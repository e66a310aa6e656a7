#include "libpp/image/dwarf/sections/debug_package.h"

#include "libpp/image/dwarf/sections/numbers.h"
#include "libpp/image/elf/compression.h"

#include <dwarf.h>

namespace opsift {
namespace {

constexpr std::string_view offsets_name = ".debug_str_offsets.dwo";
constexpr u32 most_columns = 8;

// Empty for the sections that are not needed.
std::string_view section_name_of(u32 column, bool is_standard) {
    switch (column) {
    case DW_SECT_INFO:
        return ".debug_info.dwo";
    case DW_SECT_ABBREV:
        return ".debug_abbrev.dwo";
    case DW_SECT_STR_OFFSETS:
        return offsets_name;
    case DW_SECT_RNGLISTS:
        return is_standard ? ".debug_rnglists.dwo" : "";
    default:
        return "";
    }
}

// All units share one section of strings, too large to copy for each. This copies those in a unit's table
// of offsets, and makes the table point at the copies.
std::string take_strings(std::string& offsets, bool has_header, std::string_view all, const elf_file& file) {
    byte_cursor table(offsets, file.order(), file.path());
    const size_t size = has_header && table.read<u32>() == DWARF3_LENGTH_64_BIT ? 8 : 4;
    table.seek(has_header ? 2 * size : 0);
    std::string own(1, '\0');
    byte_cursor strings(all, file.order(), file.path());
    while (table.left() > 0) {
        char* entry = offsets.data() + table.position();
        strings.seek(read_word(table, size));
        for (size_t rank = 0; rank < size; ++rank)
            entry[file.order() == std::endian::little ? rank : size - 1 - rank] =
                static_cast<char>(u64{own.size()} >> 8 * rank);
        own.append(read_string(strings)).push_back('\0');
        if (own.size() > 2 * all.size() + offsets.size())
            fail("{}: {} is damaged", file.path(), offsets_name);
    }
    return own;
}

} // namespace

debug_package::debug_package(const elf_file& file) : file_(file) {
    strings_ = contents_of(".debug_str.dwo");
    read_index();
}

std::string_view debug_package::contents_of(std::string_view section_name) {
    const elf_section* section = section_name.empty() ? nullptr : file_.find_section(section_name);
    if (!section)
        return {};
    if (!section->is_compressed())
        return file_.bytes(*section);
    const packed_section packed(file_, *section);
    std::string& bytes = unpacked_.emplace_back(packed.size(), '\0');
    packed.unpack(bytes);
    return bytes;
}

// A hash table from ids to rows, and then two tables with a row for each unit and a column for each section.
void debug_package::read_index() {
    byte_cursor in(contents_of(".debug_cu_index"), file_.order(), file_.path());
    const std::string_view version = in.take(4);
    is_standard_ = load<u16>(version.data(), in.order()) == 5;
    const auto columns = in.read<u32>();
    const auto rows = in.read<u32>();
    const auto slots = in.read<u32>();
    if ((!is_standard_ && load<u32>(version.data(), in.order()) != 2) || columns > most_columns)
        fail("{}: its index is of an unknown kind", file_.path());
    const auto table = [&](u64 count, size_t size) {
        return byte_cursor(in.take(count, size), in.order(), file_.path());
    };
    byte_cursor ids = table(slots, 8);
    byte_cursor row_numbers = table(slots, 4);
    std::vector<section_bytes> sections;
    for (u32 column = 0; column < columns; ++column) {
        const std::string_view name = section_name_of(in.read<u32>(), is_standard_);
        sections.push_back({name, contents_of(name)});
    }
    byte_cursor offsets = table(u64{rows} * columns, 4);
    byte_cursor sizes = table(u64{rows} * columns, 4);

    while (ids.left() > 0) {
        const auto id = ids.read<u64>();
        const auto row = row_numbers.read<u32>();
        if (row == 0)
            continue;
        offsets.seek(u64{row - 1} * columns * 4);
        sizes.seek(offsets.position());
        std::vector<section_bytes> parts;
        for (const auto& [name, bytes] : sections) {
            const auto offset = offsets.read<u32>();
            const auto size = sizes.read<u32>();
            if (name.empty() || size == 0)
                continue;
            byte_cursor section(bytes, in.order(), file_.path());
            section.seek(offset);
            parts.push_back({name, section.take(size)});
        }
        units_.emplace(id, std::move(parts));
    }
}

std::optional<plain_dwarf> debug_package::extract(u64 unit_id) const {
    const auto found = units_.find(unit_id);
    if (found == units_.end())
        return std::nullopt;
    std::string offsets;
    std::vector<section_bytes> sections;
    for (const auto& [name, bytes] : found->second)
        if (name == offsets_name)
            offsets = bytes;
        else
            sections.push_back({name, bytes});
    const std::string strings = take_strings(offsets, is_standard_ && !offsets.empty(), strings_, file_);
    sections.push_back({offsets_name, offsets});
    sections.push_back({".debug_str.dwo", strings});
    return plain_dwarf(sections, file_);
}

} // namespace opsift
