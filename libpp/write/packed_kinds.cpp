#include "libpp/write/packed_kinds.h"

#include "libutil++/files/file.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

namespace opsift {
namespace {

// "ffffffff81000000 T _text", "ext4 1024 2 - Live 0xffffffffc0000000" or "7f0000001000 80 name".
bool is_line_of(packed_kind kind, std::string_view line) {
    const std::string_view first = text::take_word(line);
    const std::string_view second = text::take_word(line);
    if (kind == packed_kind::kernel_symbols)
        return parse_hex(first) && second.size() == 1 && !line.empty();
    if (kind == packed_kind::kernel_modules)
        return text::is_decimal(second) && line.find(" 0x") != text::nowhere;
    return parse_hex(first) && parse_hex(second);
}

} // namespace

bool is_of_kind(const std::string& path, packed_kind kind) {
    std::string head(size_t{64} << 10, '\0');
    head.resize(regular_file(path).read_at(0, head));
    if (kind == packed_kind::elf)
        return head.starts_with("\177ELF");
    if (kind == packed_kind::jit_names && (head.starts_with("DTiJ") || head.starts_with("JiTD")))
        return true;
    // Readers step over a damaged line, and the last one may be cut.
    size_t fitting = 0;
    size_t others = 0;
    for (const std::string_view line : split(without_bom(head), '\n'))
        if (!trim(line).empty())
            ++(is_line_of(kind, trim(line)) ? fitting : others);
    return fitting >= others;
}

} // namespace opsift
