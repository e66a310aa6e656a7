// Finds and opens the ELF file of an image, and the files that hold its debug information.
#pragma once

#include "libpp/image/dwarf/sections/shared_link.h"
#include "libpp/image/elf/elf_file.h"
#include "libpp/image/find/debuginfod.h"
#include "libpp/image/find/file_search.h"
#include "libpp/image/find/source_catalog.h"

#include <tuple>

namespace opsift {

struct binary {
    std::string name; // as recorded
    std::string archive;
    std::optional<std::string> path; // nothing if it is missing, is another build or is our own vdso
    const elf_file* elf = nullptr;   // null if it is missing, is another build or is not ELF
    u64 mtime = 0;
    // It is this machine's own file of the recorded name, and so did not come with the profile.
    bool is_at_recorded_path = false;
    bool is_withheld = false; // there is a file, but image::change speaks against it
    std::string container;    // /proc/PID/root, if it was found there
};

enum class downloads { no, yes };

// Any thread may call it. It owns the files, and opens each once.
class binaries {
public:
    binaries(const file_search& search, diagnostics& messages);

    // The one file that the recorded name leads to, whichever build it is.
    std::optional<std::string> found_path(const image& wanted) const;

    bool is_of_build(const std::string& path, std::string_view build_id) const;

    // Warns if there is no usable file, unless it is withheld.
    const binary& of(const image& wanted) const;

    // A vmlinux of that build, without a warning if there is none.
    const binary& kernel(const image& wanted) const;

    // The same for the file of a module that a recording knows by its load address.
    const binary& module(const image& wanted) const;

    // Null if there is none, or the binary has its own debug information.
    const elf_file* debug_file(const binary& owner, downloads allowed) const;

    // The symbols in .gnu_debugdata; null if there are none.
    const elf_file* mini_debug_file(const elf_file& owner) const;

    // What dwz moved out of `holder`, which has that link. Null if it is missing.
    const elf_file* shared_debug_file(const binary& owner, const elf_file& holder,
                                      const shared_link& link) const;

    // The files that may be the .dwo of a unit compiled in `directory`.
    std::vector<std::string> split_debug_files(const binary& owner, const std::string& directory,
                                               const std::string& name) const;

    // The .dwp file that holds them all: the binary's name with that ending. Null if there is none.
    const elf_file* package_file(const binary& owner) const;

    // Null if the kernel gave us none.
    const elf_file* own_vdso() const;

    // Filled as lines are looked up in these files.
    source_catalog& sources() const { return sources_; }

private:
    struct opened_file {
        std::unique_ptr<elf_file> elf;
        std::string problem;
        u64 mtime = 0;

        std::string why_unusable() const {
            return elf ? elf->path() + ": damaged or of another build" : problem;
        }
    };
    using optional_path = std::optional<std::string>;

    const opened_file& open(const std::string& path) const;
    const elf_file* open_build(const optional_path& path, std::string_view build_id) const;
    std::vector<std::string> candidates(const image& wanted) const;
    std::vector<std::string> stand_ins(const image& wanted) const;
    optional_path find_recorded(const std::string& path, const binary& owner) const;
    binary locate(const image& wanted) const;
    const elf_file* find_by_build_id(const image& wanted) const;
    std::string explain_absence(const image& wanted, const std::vector<std::string>& paths) const;
    optional_path installed_debug_file(std::string_view build_id, const binary& owner) const;
    // These leave in `problem` why a file that was in the right place is of no use.
    const elf_file* find_debug_file(const binary& owner, std::string& problem) const;
    const elf_file* follow_debug_link(const binary& owner, std::string& problem) const;

    const file_search& search_;
    diagnostics& messages_;
    downloader downloader_;
    once_map<std::string, opened_file> files_;
    once_map<std::tuple<std::string, std::string, std::string, std::string, file_identity, file_change>,
             binary>
        binaries_;
    once_map<std::tuple<std::string, std::string, std::string>, binary> modules_;
    once_map<std::pair<const binary*, downloads>, const elf_file*> debug_files_;
    once_map<const elf_file*, std::unique_ptr<elf_file>> mini_debug_files_;
    once<std::unique_ptr<elf_file>> own_vdso_;
    mutable source_catalog sources_;
};

} // namespace opsift
