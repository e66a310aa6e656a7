// An image: a place where sampled code or data lives. A binary, the kernel, a stretch of anonymous memory.
#pragma once

#include "libutil++/files/file_identity.h"
#include "libutil++/ids.h"

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace opsift {

inline constexpr std::string_view unknown_image = "[unknown]";
inline constexpr std::string_view kallsyms_image = "/proc/kallsyms";
inline constexpr std::string_view vdso_image = "[vdso]";
inline constexpr std::string_view no_symbols = "(no symbols)";

// What the offsets of an image's samples count from, and so where its names come from.
enum class addressing : u8 {
    file_offset,     // from the start of the ELF file; also the vdso
    text_offset,     // from .text of a vmlinux or module; in kallsyms_image, from `anchor`
    module_offset,   // from where a kernel module was loaded; kallsyms has its names
    link_address,    // an ELF address of code; in a JIT object that is the run-time address
    data_address,    // an ELF address of data: a symbol covers its own size and no more
    no_symbol_table, // memory that no file describes; the offset is shown as it is
    named,           // the input has the names: the offset is an index into profile::names
};

// What shows, where no build id does, that the file at an image's recorded path is not the one that ran.
enum class file_change : u8 {
    none,
    replaced,   // it is another inode
    modified,   // it has been written since
    superseded, // the recording has several files at that path, and this is not the last
};

// Entries that agree in name, build id, inode and change are one image in reports. They can differ in the
// rest, as when a profile names some of a binary's samples and gives only addresses for others.
struct image {
    std::string name;     // as recorded
    std::string build_id; // lower-case hex; empty if it was not recorded
    file_identity inode;  // only if it takes this to tell the file from another at its path
    file_change change = file_change::none;
    addressing offsets = addressing::file_offset;
    bool is_kernel = false;
    bool is_jit = false;      // generated code that a JIT's own files name
    std::string archive;      // the folder that hides the host's files for this image, if any
    std::string file;         // where its symbols are, if that is known without a search
    std::string anchor;       // kallsyms_image: the symbol at offset 0, if that is not _text
    std::optional<u64> mtime; // of the file when it was sampled, in inputs that record one; they may say 0

    auto operator<=>(const image&) const = default;
};

inline bool is_one_image(const image& left, const image& right) {
    return left.name == right.name && left.build_id == right.build_id && left.inode == right.inode &&
           left.change == right.change;
}

// Where an archive keeps a file that its recorded path does not tell from another.
inline std::string archived_place(const file_identity& file, std::string_view recorded_path) {
    return "/.debug/.inode/" + std::to_string(file.device) + "-" + std::to_string(file.inode) + "-" +
           std::to_string(file.generation) + "/" +
           std::string(recorded_path.substr(recorded_path.rfind('/') + 1));
}

} // namespace opsift
