#include "libpp/read/recording/process/jit_lines.h"

#include "libutil++/byte_cursor.h"

#include <algorithm>

namespace opsift::perf {
namespace {

constexpr size_t head_size = 16;  // the code's address and the count
constexpr size_t entry_size = 16; // before its file's name
constexpr size_t alignment = 8;

// Each entry's name is taken to be `own_file` if that is not empty, whatever its bytes are. `left` is what
// follows the entries.
std::vector<jit_line> read_entries(std::string_view body, std::endian order, std::string_view own_file,
                                   size_t& left) {
    std::vector<jit_line> lines;
    try {
        byte_cursor fields(body, order, {});
        const u64 start = fields.read<u64>();
        std::string_view file = own_file;
        for (u64 count = fields.read<u64>(); count > 0; --count) {
            const u64 address = fields.read<u64>();
            const u32 line = fields.read<u32>();
            fields.skip(sizeof(u32)); // the discriminator
            const std::string_view name =
                fields.take_string((own_file.empty() ? fields.rest().find('\0') : own_file.size()) + 1);
            // 0xff stands for the name before.
            if (own_file.empty() && name != "\xff")
                file = name;
            lines.push_back({address - start, line, file});
        }
        left = fields.left();
    } catch (const too_short&) {
        lines.clear();
    }
    return lines;
}

// None unless they fill the record and lie in the code.
std::vector<jit_line> read_v8_entries(std::string_view body, std::endian order, u64 code_size,
                                      std::string_view own_file) {
    // V8 adds the ELF header that perf inject once put before the code.
    constexpr u64 elf_header_size = 64;
    size_t left = 0;
    std::vector<jit_line> lines = read_entries(body, order, own_file, left);
    for (jit_line& entry : lines)
        entry.offset -= elf_header_size;
    if (left >= alignment ||
        std::ranges::any_of(lines, [&](auto& entry) { return entry.offset > code_size; }))
        lines.clear();
    return lines;
}

bool has_garbage_for_a_name(const jit_line& entry) {
    return entry.file.empty() || std::ranges::any_of(entry.file, [](u8 byte) { return byte < ' '; });
}

} // namespace

std::vector<jit_line> read_jit_lines(std::string_view body, std::endian order) {
    size_t left = 0;
    return read_entries(body, order, {}, left);
}

// Node 20 often writes, for a script's name, as many bytes from elsewhere in memory, NULs among them. The
// code's name, "JS:*hot /app/hot.js:1:13", has the true one.
std::vector<jit_line> read_v8_lines(std::string_view body, std::endian order, u64 code_size,
                                    std::string_view code_name) {
    std::vector<jit_line> lines = read_v8_entries(body, order, code_size, {});
    if (body.size() < head_size || (!lines.empty() && std::ranges::none_of(lines, has_garbage_for_a_name)))
        return lines;

    for (int number = 0; number < 2; ++number)
        code_name = code_name.substr(0, code_name.rfind(':'));
    const u64 count = std::max<u64>(load<u64>(body.data() + sizeof(u64), order), 1);
    const u64 room = (body.size() - head_size) / count;
    // Both the function's name and the script's may hold blanks, but only one split fits the record.
    for (size_t at = code_name.find(' '); at != std::string_view::npos; at = code_name.find(' ', at + 1)) {
        const std::string_view file = code_name.substr(at + 1);
        if (file.empty() || room - (entry_size + file.size() + 1) >= alignment)
            continue;
        lines = read_v8_entries(body, order, code_size, file);
        if (!lines.empty())
            return lines;
    }
    return {};
}

} // namespace opsift::perf
