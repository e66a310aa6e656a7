#include "libpp/image/dwarf/sections/shared_link.h"

#include "libpp/image/dwarf/sections/numbers.h"
#include "libpp/image/elf/compression.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

// `is_shared_file` says which end of the link is wanted.
std::optional<shared_link> read_standard_link(const elf_file& file, bool is_shared_file) {
    const elf_section* section = file.find_section(".debug_sup");
    if (!section)
        return std::nullopt;
    const packed_section packed(file, *section);
    std::string bytes(packed.size(), '\0');
    packed.unpack(bytes);
    byte_cursor in(bytes, file.order(), file.path(), section->offset);
    in.skip(2); // its version
    if ((in.read<u8>() != 0) != is_shared_file)
        return std::nullopt;
    return shared_link{std::string(read_string(in)), to_hex(in.take(read_uleb(in)))};
}

} // namespace

std::optional<shared_link> find_shared_link(const elf_file& file) {
    std::string_view link = file.bytes_of(".gnu_debugaltlink");
    if (link.empty())
        return read_standard_link(file, false);
    return shared_link{std::string(take_until(link, '\0')), to_hex(link)};
}

bool is_target_of(const shared_link& link, const elf_file& file) {
    const std::optional<shared_link> own = read_standard_link(file, true);
    return link.id == (own ? own->id : file.build_id());
}

} // namespace opsift
