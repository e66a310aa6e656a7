#include "libpp/annotate/thinned_binary.h"

#include "libpp/image/elf/elf_file.h"
#include "libpp/image/find/file_search.h"
#include "libpp/model/address_range.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace opsift {
namespace {

// Code that stays on either side of a range. Where instructions vary in length and no label says where one
// starts, objdump needs a few to fall into step.
constexpr u64 margin = 256;
constexpr u64 least_saving = u64{1} << 20;
constexpr u64 write_size = u64{1} << 20;

// Those that only change how an instruction is printed.
bool suits_a_thinned_copy(std::string_view parameter) {
    const std::string_view name = parameter.substr(0, parameter.find('='));
    return !name.starts_with('-') || name.starts_with("-M") ||
           is_among(name, {"-C",
                           "--demangle",
                           "-l",
                           "--line-numbers",
                           "-S",
                           "--source",
                           "--source-comment",
                           "-w",
                           "--wide",
                           "-F",
                           "--file-offsets",
                           "--inlines",
                           "--show-raw-insn",
                           "--no-show-raw-insn",
                           "--insn-width",
                           "--prefix",
                           "--prefix-strip",
                           "--prefix-addresses",
                           "-I",
                           "--include",
                           "--disassembler-options",
                           "--x86-asm-syntax"});
}

// As offsets in the file, rising.
std::vector<address_range> find_unwanted(const elf_file& binary, std::span<const code_range> wanted) {
    std::vector<address_range> unwanted;
    for (const elf_section& section : binary.sections()) {
        // objdump reads the stubs to name them.
        if (!section.is_code() || section.name.find("plt") != std::string::npos)
            continue;
        const u64 size = binary.bytes(section).size();
        u64 kept = 0; // up to here
        const auto drop_until = [&](u64 end) {
            if (kept < end)
                unwanted.push_back({section.offset + kept, section.offset + end});
        };
        for (auto range = std::ranges::lower_bound(wanted, section.address, {}, &code_range::begin);
             range != wanted.end() && range->begin - section.address < size; ++range) {
            drop_until(std::max(range->begin - section.address, margin) - margin);
            kept = std::max(kept, std::min(range->end - section.address, size) + margin);
        }
        drop_until(size);
    }
    make_disjoint(unwanted);
    return unwanted;
}

void write_without(const elf_file& binary, std::vector<address_range> holes, const std::string& path) {
    descriptor copy(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    const u64 size = binary.bytes().size();
    if (!copy || ::ftruncate(copy.get(), static_cast<off_t>(size)) != 0)
        fail_errno(path);
    holes.push_back({size, size});
    u64 next = 0;
    for (const address_range& hole : holes) {
        if (::lseek(copy.get(), static_cast<off_t>(next), SEEK_SET) < 0)
            fail_errno(path);
        for (; next < hole.begin; next += write_size) {
            const std::string_view part = binary.bytes(next, std::min(write_size, hole.begin - next));
            write_all(copy.get(), part, path);
            binary.release(part);
        }
        next = hole.end;
    }
    // objdump warns of sources that are newer.
    if (struct stat original{}; ::stat(binary.path().c_str(), &original) == 0) {
        const timespec times[] = {original.st_atim, original.st_mtim};
        ::futimens(copy.get(), times);
    }
    if (::close(copy.release()) != 0)
        fail_errno(path);
}

// objdump takes labels and lines from a debug file, which it seeks by the folder of the binary.
void link_debug_file(const elf_file& binary, const std::string& folder) {
    const std::string_view link = binary.bytes_of(".gnu_debuglink");
    const std::string name(link.substr(0, link.find('\0')));
    if (name.empty() || name != base_name(name))
        return;
    const std::string own = folder_of(binary.path());
    for (const std::string& place : {own + "/", own + "/.debug/", "/usr/lib/debug" + own + "/"})
        if (const std::optional<std::string> found = readable_file(place + name);
            found && found != binary.path()) {
            const std::string target = fmt::format("{}/{}", folder, name);
            if (::symlink(found->c_str(), target.c_str()) != 0)
                fail_errno(target);
            return;
        }
}

std::string make_temporary_folder() {
    const char* chosen = std::getenv("TMPDIR");
    std::string path = fmt::format("{}/opsift-XXXXXX", chosen && *chosen == '/' ? chosen : "/tmp");
    if (::mkdtemp(path.data()) == nullptr)
        fail_errno(path);
    return path;
}

} // namespace

thinned_binary::thinned_binary() : folder_(make_temporary_folder), path_(folder_.path() + "/thinned") {}

std::unique_ptr<thinned_binary> thinned_binary::make(const elf_file& binary,
                                                     std::span<const code_range> wanted,
                                                     std::span<const std::string> parameters) {
    // A relative link to what dwz has moved out leads nowhere from the copy.
    const std::string_view shared = binary.bytes_of(".gnu_debugaltlink");
    if (binary.is_relocatable() || !std::ranges::all_of(parameters, suits_a_thinned_copy) ||
        (!shared.empty() && !shared.starts_with('/')))
        return nullptr;
    std::vector<address_range> unwanted = find_unwanted(binary, wanted);
    u64 saved = 0;
    for (const address_range& range : unwanted)
        saved += range.end - range.begin;
    if (saved < least_saving)
        return nullptr;
    try {
        auto copy = std::make_unique<thinned_binary>();
        write_without(binary, std::move(unwanted), copy->path_);
        link_debug_file(binary, copy->folder_.path());
        return copy;
    } catch (const error&) {
        return nullptr;
    }
}

} // namespace opsift
