#include "libpp/image/dwarf/line_program.h"

#include "libpp/image/dwarf/sections/numbers.h"

#include <dwarf.h>

#include <array>

namespace opsift {
namespace {

std::string_view string_at(std::string_view strings, u64 offset) {
    const std::string_view rest = strings.substr(std::min<u64>(offset, strings.size()));
    return rest.substr(0, rest.find('\0'));
}

struct field {
    std::string_view text;
    u64 number = 0;
};

field read_field(byte_cursor& in, u64 form, u64 offset_size, const line_sections& sections) {
    switch (form) {
    case DW_FORM_string:
        return {read_string(in)};
    case DW_FORM_line_strp:
        return {string_at(sections.line_strings, read_word(in, offset_size))};
    case DW_FORM_strp:
        if (sections.strings.empty())
            fail("{}: .debug_str is missing", sections.file->path());
        return {string_at(sections.strings, read_word(in, offset_size))};
    case DW_FORM_udata:
        return {{}, read_uleb(in)};
    case DW_FORM_data1:
        return {{}, in.read<u8>()};
    case DW_FORM_data2:
        return {{}, in.read<u16>()};
    case DW_FORM_data4:
        return {{}, in.read<u32>()};
    case DW_FORM_data8:
        return {{}, in.read<u64>()};
    case DW_FORM_data16:
        return {in.take(16)};
    case DW_FORM_block:
        return {in.take(read_uleb(in))};
    default:
        fail("{}: a line table uses the unknown form {:#x}", sections.file->path(), form);
    }
}

// Cuts the rows that a program emits into sequences.
class row_collector {
public:
    explicit row_collector(decoded_lines& lines) : rows_(lines.rows), sequences_(lines.sequences) {
        rows_.clear();
        sequences_.clear();
    }

    void add(const line_row& row) {
        if (rows_.size() > first_ && row.address <= rows_.back().address) {
            if (row.address == rows_.back().address) {
                rows_.back() = row;
                return;
            }
            end_sequence(rows_.back().address + 1);
        }
        rows_.push_back(row);
    }

    void end_sequence(u64 end) {
        if (rows_.size() > first_)
            sequences_.push_back({{rows_[first_].address, end}, first_, rows_.size()});
        first_ = rows_.size();
    }

private:
    std::vector<line_row>& rows_;
    std::vector<line_sequence>& sequences_;
    size_t first_ = 0;
};

} // namespace

line_sections::line_sections(const elf_file& plain)
    : file(&plain), programs(plain.bytes_of(".debug_line")), line_strings(plain.bytes_of(".debug_line_str")),
      strings(plain.bytes_of(".debug_str")) {}

line_program::line_program(const line_sections& sections, u64 offset)
    : code_(sections.programs, sections.file->order(), sections.file->path()) {
    const std::string& path = sections.file->path();
    code_.seek(offset);
    u64 length = code_.read<u32>();
    if (length == DWARF3_LENGTH_64_BIT) {
        offset_size_ = 8;
        length = code_.read<u64>();
    }
    end_ = code_.position() + length;
    code_ = byte_cursor(code_.take(length), code_.order(), path);
    const auto version = code_.read<u16>();
    if (version < 2 || version > 5)
        fail("{}: a line table has the unknown version {}", path, version);
    code_.skip(version >= 5 ? 2 : 0); // the sizes of addresses and segment selectors

    byte_cursor header(code_.take(read_word(code_, offset_size_)), code_.order(), path);
    instruction_size_ = header.read<u8>();
    header.skip(version >= 4 ? 2 : 1); // operations an instruction, and whether rows are statements
    line_base_ = (header.read<u8>() ^ 0x80) - 0x80;
    line_range_ = header.read<u8>();
    opcode_base_ = header.read<u8>();
    if (line_range_ == 0 || opcode_base_ == 0)
        fail("{}: a line table has a damaged header", path);
    operand_counts_ = header.take(opcode_base_ - 1U);
    if (version >= 5) {
        directories_ = read_table(header, sections);
        files_ = read_table(header, sections);
    } else {
        read_old_tables(header);
    }
}

// Before DWARF 5 both tables count from 1.
void line_program::read_old_tables(byte_cursor& header) {
    directories_.emplace_back();
    files_.emplace_back();
    for (std::string_view name; !(name = read_string(header)).empty();)
        directories_.push_back({name});
    for (std::string_view name; !(name = read_string(header)).empty();)
        read_old_file(header, name);
}

void line_program::read_old_file(byte_cursor& in, std::string_view name) {
    files_.push_back({name, read_uleb(in)});
    read_uleb(in); // its time
    read_uleb(in); // its size
}

std::vector<line_program::entry> line_program::read_table(byte_cursor& header,
                                                          const line_sections& sections) const {
    std::vector<std::pair<u64, u64>> columns(header.read<u8>());
    for (auto& [content, form] : columns) {
        content = read_uleb(header);
        form = read_uleb(header);
    }
    std::vector<entry> entries;
    for (u64 left = read_uleb(header); left > 0 && !columns.empty(); --left) {
        entry& added = entries.emplace_back();
        for (const auto& [content, form] : columns) {
            const field value = read_field(header, form, offset_size_, sections);
            if (content == DW_LNCT_path)
                added.name = value.text;
            else if (content == DW_LNCT_directory_index)
                added.directory = value.number;
            // GNU as writes zeros for a file whose sum it was not told.
            else if (content == DW_LNCT_MD5 && value.text.size() == 16 &&
                     value.text.find_first_not_of('\0') != std::string_view::npos)
                added.checksum = value.text;
        }
    }
    return entries;
}

std::string line_program::file_path(u64 index, std::string_view unit_directory) const {
    if (index >= files_.size() || files_[index].name.empty())
        return {};
    const entry& file = files_[index];
    std::string path(file.name);
    // Directory 0 is that of the compilation, and the others are relative to it.
    const std::string_view own = file.directory != 0 && file.directory < directories_.size()
                                     ? directories_[file.directory].name
                                     : std::string_view();
    for (const std::string_view parent : {own, directory().empty() ? unit_directory : directory()})
        if (!parent.empty() && !path.starts_with('/'))
            path.insert(0, std::string(parent) + '/');
    return path;
}

void line_program::run(decoded_lines& lines) {
    lines.has_discriminators ? run_opcodes<true>(lines) : run_opcodes<false>(lines);
}

template <bool KeepsDiscriminators>
void line_program::run_opcodes(decoded_lines& lines) {
    // What each special opcode adds, so that the loop does not divide.
    std::array<u32, 256> address_steps{};
    std::array<u32, 256> line_steps{};
    for (unsigned opcode = opcode_base_, address = 0, line = 0; opcode < 256; ++opcode) {
        address_steps[opcode] = address * instruction_size_;
        line_steps[opcode] = static_cast<u32>(line_base_) + line;
        if (++line == line_range_) {
            line = 0;
            ++address;
        }
    }

    constexpr line_row initial{.address = 0, .file = 1, .line = 1};
    row_collector table(lines);
    line_row row = initial;
    u32 discriminator = 0;
    const auto add_row = [&] {
        table.add(row);
        if constexpr (KeepsDiscriminators) {
            lines.discriminators.resize(lines.rows.size());
            lines.discriminators.back() = std::exchange(discriminator, 0);
        }
    };
    for (byte_cursor in = code_; in.left() > 0;) {
        const auto opcode = in.read<u8>();
        if (opcode >= opcode_base_) {
            row.address += address_steps[opcode];
            row.line += line_steps[opcode];
            add_row();
            continue;
        }
        switch (opcode) {
        case DW_LNS_copy:
            add_row();
            break;
        case DW_LNS_advance_pc:
            row.address += read_uleb(in) * instruction_size_;
            break;
        case DW_LNS_advance_line:
            row.line += static_cast<u32>(read_sleb(in));
            break;
        case DW_LNS_set_file:
            row.file = static_cast<u32>(read_uleb(in));
            break;
        case DW_LNS_const_add_pc:
            row.address += address_steps.back();
            break;
        case DW_LNS_fixed_advance_pc:
            row.address += in.read<u16>();
            break;
        case 0: {
            byte_cursor operands(in.take(read_uleb(in)), in.order(), ".debug_line");
            const u8 extended = operands.left() > 0 ? operands.read<u8>() : 0;
            if (extended == DW_LNE_end_sequence)
                table.end_sequence(std::exchange(row, initial).address);
            else if (extended == DW_LNE_set_address)
                row.address = read_word(operands, operands.left());
            else if (KeepsDiscriminators && extended == DW_LNE_set_discriminator)
                discriminator = static_cast<u32>(read_uleb(operands));
            else if (extended == DW_LNE_define_file)
                read_old_file(operands, read_string(operands));
            break;
        }
        default:
            for (auto left = static_cast<u8>(operand_counts_[opcode - 1]); left > 0; --left)
                read_uleb(in);
        }
    }
}

} // namespace opsift
