// The table is found as the runtime finds it, through the module's descriptor (runtime.firstmoduledata). An
// external linker may merge the table's section into another, and since Go 1.26 only the descriptor says
// where the code starts. It has no symbol either, but its first two words point to the table's header and
// just past.
#include "libpp/image/symbols/go_table.h"

#include "libpp/image/elf/elf_tables.h"
#include "libutil++/hash.h"

#include <algorithm>
#include <optional>

namespace opsift {
namespace {

constexpr u32 magic_of_1_16 = 0xfffffffa;
constexpr u32 magic_of_1_18 = 0xfffffff0;
constexpr u32 magic_of_1_20 = 0xfffffff1;
constexpr u64 largest_header = 256;

// Words of the descriptor.
constexpr u64 lowest_address_word = 20;
constexpr u64 highest_address_word = 21;
constexpr u64 text_word = 22;

// A function's values by address: pairs of varints, a change of the value and the length that it holds for.
class value_cursor {
public:
    value_cursor() = default;
    value_cursor(std::string_view values, u32 offset, u8 quantum)
        : rest_(offset == 0 || offset > values.size() ? "" : values.substr(offset)), quantum_(quantum) {}

    // False if the table ends before that offset into the function. Offsets must not fall.
    bool advance_to(u64 offset) {
        while (end_ <= offset) {
            const u32 change = take_varint();
            const u32 length = change == 0 && end_ != 0 ? 0 : take_varint();
            if (length == 0) {
                rest_ = {};
                return false;
            }
            value_ += (change & 1) != 0 ? ~(change >> 1) : change >> 1;
            end_ += u64{length} * quantum_;
        }
        return true;
    }

    u32 value() const { return value_; }
    u64 end() const { return end_; }

private:
    // 0 if it is cut or too long.
    u32 take_varint() {
        u32 number = 0;
        for (unsigned shift = 0; shift < 32 && !rest_.empty(); shift += 7) {
            const auto byte = static_cast<u8>(rest_.front());
            rest_.remove_prefix(1);
            number |= u32{byte & 0x7fU} << shift;
            if (byte < 0x80)
                return number;
        }
        rest_ = {};
        return 0;
    }

    std::string_view rest_;
    u8 quantum_ = 1;
    u32 value_ = ~u32{0};
    u64 end_ = 0;
};

// Up to its last NUL, so that a name at any offset has an end.
std::string_view whole_names(std::string_view bytes) {
    return bytes.substr(0, bytes.rfind('\0') + 1);
}

} // namespace

class go_table::reader {
public:
    reader(const elf_file& file, go_table& table)
        : file_(file), table_(table), word_size_(file.is_64_bit() ? 8 : 4) {}

    void read() && {
        read_relocations();
        const u64 module = find_module();
        start_ = pointer_at(module);
        bytes_ = file_.bytes_at(start_, ~u64{0});
        byte_cursor header = cursor_at(0);
        has_offsets_ = header.read<u32>() != magic_of_1_16;
        header.skip(2);
        table_.order_ = file_.order();
        table_.quantum_ = header.read<u8>();
        header.skip(1);
        const u64 count = read_word(header);
        header.skip((has_offsets_ ? 2 : 1) * word_size_);
        u64 parts[5];
        for (u64& offset : parts)
            offset = read_word(header);
        if (!std::ranges::is_sorted(parts) || parts[4] > bytes_.size() || count > bytes_.size() / 8)
            fail("its header is damaged");
        const auto part = [&](size_t index) {
            return bytes_.substr(parts[index], parts[index + 1] - parts[index]);
        };
        names_ = whole_names(part(0));
        table_.unit_files_ = part(1);
        table_.file_names_ = whole_names(part(2));
        table_.values_ = part(3);
        list_ = parts[4];
        text_ = pointer_at(module + text_word * word_size_);

        // This shows that the descriptor is as we know it, and that no linker has moved a part of the code.
        if (address_of(0) != pointer_at(module + lowest_address_word * word_size_) ||
            pointer_at(module + highest_address_word * word_size_) - address_of(count) > 1 ||
            address_of(count) - address_of(0) > file_.bytes().size())
            fail("it does not agree with where the code lies");
        for (u64 index = 0; index < count; ++index)
            table_.functions_.push_back(function_at(index));
    }

private:
    // In a position-independent file, a pointer may be only in its relocation.
    void read_relocations() {
        for (const elf_section& section : file_.sections()) {
            if (section.type != SHT_RELA || (section.flags & SHF_ALLOC) == 0)
                continue;
            const elf_relocation_table relocations(file_, section);
            for (size_t index = 0; index < relocations.size(); ++index)
                if (const elf_relocation each = relocations[index];
                    each.symbol == 0 && stored_at(each.place) == 0)
                    relocated_.emplace(each.place, each.addend.value_or(0));
        }
    }

    u64 stored_at(u64 address) const {
        const std::string_view word = file_.bytes_at(address, word_size_);
        return word.size() == word_size_ ? load_word(word.data(), file_) : 0;
    }

    u64 relocated(u64 address, u64 stored) const {
        const auto found = stored == 0 ? relocated_.find(address) : relocated_.end();
        return found == relocated_.end() ? stored : found->second;
    }

    u64 pointer_at(u64 address) const { return relocated(address, stored_at(address)); }

    bool is_header(u64 address) const {
        const std::string_view header = file_.bytes_at(address, 8);
        if (header.size() < 8 || static_cast<u8>(header[7]) != word_size_ || header[6] == 0)
            return false;
        const auto magic = load<u32>(header.data(), file_.order());
        return magic == magic_of_1_16 || magic == magic_of_1_18 || magic == magic_of_1_20;
    }

    u64 find_module() const {
        for (const std::string_view name : {".go.module", ".noptrdata"}) {
            const elf_section* section = file_.find_section(name);
            const std::string_view data = section ? file_.bytes(*section) : "";
            u64 previous = 0;
            for (size_t at = 0; at + word_size_ <= data.size(); at += word_size_) {
                const u64 word = relocated(section->address + at, load_word(data.data() + at, file_));
                if (word > previous && word - previous <= largest_header && previous != 0 &&
                    is_header(previous))
                    return section->address + at - word_size_;
                previous = word;
            }
        }
        fail("it is missing, or not of Go 1.16 to 1.26");
    }

    byte_cursor cursor_at(u64 offset) const {
        byte_cursor cursor(bytes_, file_.order(), ".gopclntab");
        cursor.seek(offset);
        return cursor;
    }

    u64 read_word(byte_cursor& from) const { return word_size_ == 8 ? from.read<u64>() : from.read<u32>(); }

    // The list has a function's address and the offset of its record, and then the end of the last.
    u64 field_size() const { return has_offsets_ ? 4 : word_size_; }

    u64 listed(u64 field) const {
        byte_cursor cursor = cursor_at(list_ + field * field_size());
        return has_offsets_ ? cursor.read<u32>() : read_word(cursor);
    }

    u64 address_of(u64 index) const {
        return has_offsets_ ? text_ + listed(2 * index)
                            : relocated(start_ + list_ + 2 * index * field_size(), listed(2 * index));
    }

    function function_at(u64 index) const {
        const u64 address = address_of(index);
        const u64 next = address_of(index + 1);
        byte_cursor record = cursor_at(list_);
        record.skip(listed(2 * index + 1));
        record.skip(field_size());
        const auto name = record.read<u32>();
        record.skip(8);
        value_cursor frame_sizes(table_.values_, record.read<u32>(), table_.quantum_);
        const auto files = record.read<u32>();
        const auto lines = record.read<u32>();
        record.skip(4);
        if (next < address || next - address_of(0) > file_.bytes().size() || name >= names_.size())
            fail("function {} is damaged", index);
        // C code that the table does not list may follow a function.
        frame_sizes.advance_to(next - address);
        const u64 size =
            frame_sizes.end() == 0 ? next - address : std::min(frame_sizes.end(), next - address);
        return {address, size, names_.data() + name, files, lines, record.read<u32>()};
    }

    const elf_file& file_;
    go_table& table_;
    u64 word_size_;
    hash_map<u64, u64> relocated_;
    u64 start_ = 0;
    std::string_view bytes_; // from the header to the end of its section
    std::string_view names_;
    u64 list_ = 0;
    u64 text_ = 0;
    bool has_offsets_ = false; // from text_, in place of addresses
};

std::unique_ptr<go_table> go_table::open(const elf_file& file) {
    const elf_section* data = file.find_section(".noptrdata");
    if (data == nullptr || data->type == SHT_NOBITS || file.is_relocatable())
        return nullptr;
    auto table = std::make_unique<go_table>();
    reader(file, *table).read();
    return table;
}

std::string_view go_table::file_name(u32 unit, u32 number) const {
    const u64 index = u64{unit} + number;
    if (index >= unit_files_.size() / 4)
        return {};
    const auto offset = load<u32>(unit_files_.data() + 4 * index, order_);
    return offset < file_names_.size() ? file_names_.data() + offset : "";
}

void go_table::find_lines(std::span<const u64> addresses, std::span<source_line> lines,
                          const file_keeper& keep) const {
    hash_map<u64, const std::string_view*> kept; // by unit and number
    const function* current = nullptr;
    u64 previous = 0;
    value_cursor file;
    value_cursor line;
    for (size_t at = 0; at < addresses.size(); ++at) {
        const u64 address = addresses[at];
        const auto after = std::ranges::upper_bound(functions_, address, {}, &function::address);
        if (after == functions_.begin() || address - after[-1].address >= after[-1].size)
            continue;
        if (current != &after[-1] || address < previous) {
            current = &after[-1];
            file = {values_, current->files, quantum_};
            line = {values_, current->lines, quantum_};
        }
        previous = address;
        if (!file.advance_to(address - current->address) || !line.advance_to(address - current->address))
            continue;
        const auto [known, is_new] = kept.try_emplace(pair_key(current->unit, file.value()));
        if (const std::string_view name = is_new ? file_name(current->unit, file.value()) : ""; !name.empty())
            known->second = keep(name, {});
        if (known->second && static_cast<i32>(line.value()) >= 0)
            lines[at] = {known->second, line.value()};
    }
}

} // namespace opsift
