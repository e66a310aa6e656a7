#include "libpp/image/supporting_files.h"

#include "libpp/image/dwarf/split_unit.h"
#include "libpp/image/elf/build_id.h"
#include "libpp/image/find/binaries.h"
#include "libpp/image/kernel/kernel_sources.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <dwarf.h>

namespace opsift {
namespace {

void add_split_files(const binaries& files, const binary& owner, const elf_file& holder,
                     std::vector<supporting_file>& found) {
    if (const elf_file* package = files.package_file(owner))
        found.push_back({package->path(), owner.name + ".dwp"});
    const plain_dwarf plain(holder, {});
    const dwarf_handle handle = plain.open();
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry;
    while (dwarf_get_units(handle.dwarf.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
        const std::string name = split_file_name(entry);
        if (name.empty())
            continue;
        const std::string directory(text_of(entry, DW_AT_comp_dir));
        for (const std::string& path : files.split_debug_files(owner, directory, name))
            if (split_unit::open(entry, plain.file(), {path})) {
                found.push_back({path, name.starts_with('/') ? name : fmt::format("{}/{}", directory, name)});
                break;
            }
    }
}

void add_debug_parts(const binaries& files, const binary& owner, std::vector<supporting_file>& found) {
    const elf_file* debug = files.debug_file(owner, downloads::yes);
    const elf_file& holder = debug ? *debug : *owner.elf;
    try {
        if (const std::optional<shared_link> link = find_shared_link(holder))
            if (const elf_file* shared = files.shared_debug_file(owner, holder, *link))
                found.push_back({shared->path(), is_build_id(link->id)
                                                     ? "/usr/lib/debug" + build_id_path(link->id) + ".debug"
                                                     : link->path});
        // Split units keep their addresses there, so without it the rest need not be unpacked.
        if (holder.find_section(".debug_addr") != nullptr)
            add_split_files(files, owner, holder, found);
    } catch (const error&) { // NOLINT(bugprone-empty-catch)
        // A report warns of damaged debug information, and the archive gives the same report.
    }
}

} // namespace

std::vector<supporting_file> find_supporting_files(const binaries& files, const image& wanted) {
    std::vector<supporting_file> found;
    if (wanted.offsets == addressing::no_symbol_table)
        return found;
    const binary& owner = wanted.offsets == addressing::module_offset ? files.module(wanted)
                          : is_in_kallsyms(wanted)                    ? files.kernel(wanted)
                                                                      : files.of(wanted);
    if (owner.elf == nullptr)
        return found;
    if (is_in_kallsyms(wanted)) {
        found.push_back({owner.elf->path(), cached_place(wanted.build_id, "elf")});
        if (const elf_file* debug = files.debug_file(owner, downloads::yes))
            found.push_back({debug->path(), cached_place(wanted.build_id, "debug")});
    }
    add_debug_parts(files, owner, found);
    return found;
}

std::string cached_place(std::string_view build_id, std::string_view name) {
    return fmt::format("/.debug{}/{}", build_id_path(build_id), name);
}

} // namespace opsift
