#include "testsuite/support/session_builder.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"
#include "testsuite/support/run.h"

#include <gelf.h>

#include <memory>

namespace opsift::testing {
namespace {

std::string part_of(const std::string& image) {
    return image.starts_with('/') ? file_part(image) : image;
}

bool is_always_kernel(std::string_view image) {
    return image.starts_with("{kern}") || image == kallsyms_image;
}

u64 anonymous_start(std::string_view image) {
    if (!image.starts_with("{anon:"))
        return 0;
    return parse_number(split(base_name(image), '.').at(1).substr(2), 16).value();
}

} // namespace

session_builder::session_builder(const scratch& folder, std::string_view name, std::string_view session,
                                 machine_abi abi)
    : path_(folder / name), writer_(path_, session, std::move(abi)) {}

std::string session_builder::add(const test_samples& samples) const {
    const std::string& image = samples.image.empty() ? samples.app : samples.image;
    const u64 own_mtime = image != kallsyms_image && is_regular_file(image) ? regular_file(image).mtime() : 0;
    const bool is_kernel = samples.is_kernel || is_always_kernel(image);
    return writer_.write(
        {part_of(samples.app), part_of(image), part_of(samples.callee), samples.event, samples.count,
         samples.mask, samples.tgid, samples.tid, samples.cpu},
        {.cpu_type = samples.cpu_type,
         .event_code = samples.event_code,
         .unit_mask = samples.mask,
         .count = samples.count,
         .is_kernel = is_kernel,
         .mhz = samples.mhz,
         .mtime = samples.mtime.value_or(own_mtime),
         .callee_is_kernel = samples.callee == image ? is_kernel : is_always_kernel(samples.callee),
         .anon_start = anonymous_start(image),
         .callee_anon_start = anonymous_start(samples.callee),
         .entries = samples.entries});
}

std::string session_builder::add_file(std::string_view relative, std::string_view bytes) const {
    return writer_.write(relative, bytes);
}

test_program::test_program(const scratch& folder, std::string_view name, std::string_view source,
                           std::string_view flags)
    : path_(folder / name) {
    folder.write(fmt::format("{}.c", name), source);
    output_of(folder, fmt::format("cc -g {0} -o '{1}' '{1}.c'", flags, name));

    const regular_file file(path_);
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.fd(), ELF_C_READ, nullptr), elf_end);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr table;
        if (gelf_getshdr(section, &table) == nullptr || table.sh_type != SHT_SYMTAB)
            continue;
        GElf_Sym entry;
        GElf_Shdr home;
        for (int at = 0; gelf_getsym(elf_getdata(section, nullptr), at, &entry) != nullptr; ++at)
            if (entry.st_shndx != SHN_UNDEF &&
                gelf_getshdr(elf_getscn(elf.get(), entry.st_shndx), &home) != nullptr)
                places_.push_back({elf_strptr(elf.get(), table.sh_link, entry.st_name), entry.st_value,
                                   entry.st_value - home.sh_addr + home.sh_offset, entry.st_size});
    }
}

const test_program::place& test_program::find(std::string_view symbol) const {
    for (const place& known : places_)
        if (known.name == symbol)
            return known;
    fail("{} has no symbol {}", path_, symbol);
}

u64 test_program::offset_of(std::string_view symbol) const {
    return find(symbol).offset;
}

u64 test_program::address_of(std::string_view symbol) const {
    return find(symbol).address;
}

u64 test_program::size_of(std::string_view symbol) const {
    return find(symbol).size;
}

} // namespace opsift::testing
