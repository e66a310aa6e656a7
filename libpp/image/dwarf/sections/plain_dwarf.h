// Debug sections as libdw and our own decoders need them: decompressed, and in a module relocated.
//
// libdw would decompress every debug section, once for each thread's handle, and older versions know no
// zstd. So the sections that are needed are unpacked once, into an ELF file in memory that all share.
#pragma once

#include "libpp/image/elf/elf_file.h"
#include "libutil++/parallel.h"

struct Dwarf;

namespace opsift {

// Whether the file has units of debug information, as opposed to only a link to them.
bool has_dwarf(const elf_file& file);

// A libdw handle, for one thread at a time. It must not outlive its plain_dwarf.
struct dwarf_handle {
    elf_handle elf;
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf;
};

struct section_bytes {
    std::string_view name;
    std::string_view bytes;
};

// Any thread may call it.
class plain_dwarf {
public:
    // The sections for units, ranges and lines. Borrows the file, and throws if one is damaged.
    plain_dwarf(const elf_file& file, workers pool);
    // Only the sections of these plain names.
    plain_dwarf(const elf_file& file, std::initializer_list<std::string_view> names, workers pool);
    // Copies the sections, into a file with the path and machine of `like`.
    plain_dwarf(std::span<const section_bytes> sections, const elf_file& like);

    // A file with the sections under their plain names.
    const elf_file& file() const { return *file_; }

    dwarf_handle open() const;

private:
    std::unique_ptr<elf_file> unpacked_;
    const elf_file* file_;
};

} // namespace opsift
