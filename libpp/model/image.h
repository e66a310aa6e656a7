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
inline constexpr std::string_view anonymous_image = "[anon]";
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

enum class image_kind : u8 {
    program,
    library,
    kernel,
    jit,       // a file that a JIT or its agent wrote
    anonymous, // memory that a program mapped for itself, where a JIT may have put code
    memory,    // any other that no file describes: the heap, a stack, or who knows what
    wait,      // wait_image, whose symbols are the states of threads
};

enum class jit_tier : u8 { optimized, baseline, interpreted, stubs, unmarked };

// The one stretch of one process's memory that an image stands for.
struct memory_region {
    u64 first = 0;
    u64 last = 0;
    i32 tgid = 0;
    u32 label_size = 0; // so much of the image's name says what the memory is

    auto operator<=>(const memory_region&) const = default;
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

    // What its reader says of it, so that nothing else has to know how a format spells its names.
    image_kind kind = image_kind::program;
    jit_tier tier = jit_tier::unmarked; // of all its code
    bool has_path = true;               // false if the name is only a label, such as "[heap]"
    std::string stable_name;            // without a folder, process ids and addresses: the same in any run
    std::string other_path;             // where to look for its build, if the name is no path to that
    std::optional<memory_region> region;

    const std::string& path() const { return other_path.empty() ? name : other_path; }
    auto operator<=>(const image&) const = default;
};

// What follows the last slash or backslash: programs may have run on Windows.
inline std::string_view program_name(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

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
