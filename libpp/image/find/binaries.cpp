#include "libpp/image/find/binaries.h"

#include "libpp/image/dwarf/sections/plain_dwarf.h"
#include "libpp/image/elf/build_id.h"
#include "libpp/image/elf/compression.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/files/file_status.h"
#include "libutil++/strings.h"

#include <link.h>
#include <sys/auxv.h>
#include <zlib.h>

namespace opsift {
namespace {

constexpr const char* debug_folder = "/usr/lib/debug";

bool names_a_file(const image& wanted) {
    return wanted.offsets != addressing::no_symbol_table && wanted.has_path;
}

std::string explain_other_build(const image& wanted, const elf_file& file) {
    return fmt::format("{} was recorded with build id {}, but {} has {}.", wanted.name, wanted.build_id,
                       file.path(), file.build_id().empty() ? "none" : file.build_id());
}

u32 checksum_of(const std::string& path) {
    const regular_file file(path);
    std::string window(size_t{256} << 10, '\0');
    uLong sum = 0;
    u64 offset = 0;
    for (size_t got = 0; (got = file.read_at(offset, window)) > 0; offset += got)
        sum = crc32_z(sum, reinterpret_cast<const Bytef*>(window.data()), got);
    return static_cast<u32>(sum);
}

} // namespace

binaries::binaries(const file_search& search, diagnostics& messages)
    : search_(search), messages_(messages), downloader_(search.settings().debuginfod_urls, messages) {}

const binaries::opened_file& binaries::open(const std::string& path) const {
    return files_.get(path, [&] {
        opened_file opened;
        try {
            const regular_file file(path);
            opened.mtime = file.mtime();
            opened.elf = std::make_unique<elf_file>(file);
        } catch (const error& problem) {
            opened.problem = problem.what();
        }
        return opened;
    });
}

const elf_file* binaries::open_build(const optional_path& path, std::string_view build_id) const {
    const elf_file* file = path ? open(*path).elf.get() : nullptr;
    return file && is_same_build(build_id, file->build_id()) ? file : nullptr;
}

bool binaries::is_of_build(const std::string& path, std::string_view build_id) const {
    const optional_path found = readable_file(path);
    return is_build_id(build_id) && open_build(found, build_id) != nullptr;
}

std::vector<std::string> binaries::candidates(const image& wanted) const {
    if (const optional_path given = readable_file(wanted.file))
        return {*given};
    // If a container has ended since its file was found, the host's must not take its place.
    if (!names_a_file(wanted) || (!wanted.file.empty() && wanted.inode.is_known()))
        return {};
    // What lies where a deleted file was is another file, unless its build id says otherwise.
    return search_.find(is_build_id(wanted.build_id) ? wanted.path() : wanted.name, wanted.archive);
}

// The files that the user vouches for, where the one at the recorded path is not the one that ran.
std::vector<std::string> binaries::stand_ins(const image& wanted) const {
    std::vector<std::string> paths = search_.find_by_name(wanted.name, wanted.archive);
    const optional_path recorded = search_.find_recorded(wanted.name, wanted.archive);
    if (wanted.change != file_change::superseded) {
        if (paths.size() > 1)
            std::erase(paths, recorded);
        return paths;
    }
    // Of several files at one path, only the inode can say which this is.
    if (recorded && !search_.settings().root.empty())
        paths.push_back(*recorded);
    const auto own = std::ranges::find_if(paths, [&](const std::string& path) {
        const std::optional<file_status> found = status_of(path);
        return found && is_same_file(wanted.inode, *found);
    });
    return own == paths.end() ? std::vector<std::string>() : std::vector{*own};
}

std::optional<std::string> binaries::find_recorded(const std::string& path, const binary& owner) const {
    const optional_path inside =
        owner.container.empty() ? std::nullopt : search_.find_recorded(path, owner.container);
    return inside ? inside : search_.find_recorded(path, owner.archive);
}

std::optional<std::string> binaries::found_path(const image& wanted) const {
    std::vector<std::string> paths;
    if (wanted.change != file_change::none)
        paths = stand_ins(wanted);
    if (paths.empty())
        paths = candidates(wanted);
    return paths.size() == 1 ? optional_path(paths[0]) : std::nullopt;
}

const binary& binaries::of(const image& wanted) const {
    return binaries_.get(
        {wanted.name, wanted.build_id, wanted.archive, wanted.file, wanted.inode, wanted.change},
        [&] { return locate(wanted); });
}

binary binaries::locate(const image& wanted) const {
    binary found{wanted.name, wanted.archive};
    const bool has_changed = wanted.change != file_change::none;
    const std::vector<std::string> paths = has_changed ? stand_ins(wanted) : candidates(wanted);
    if (has_changed && paths.empty()) {
        found.is_withheld = true;
        return found;
    }
    const auto try_each = [&](const std::vector<std::string>& files) {
        for (size_t at = 0; at < files.size() && !found.elf; ++at)
            found.elf = open_build(files[at], wanted.build_id);
    };
    if (paths.size() == 1 || is_build_id(wanted.build_id))
        try_each(paths);
    if (found.elf && found.elf->path() == wanted.file && wanted.file.ends_with(wanted.name))
        found.container = wanted.file.substr(0, wanted.file.size() - wanted.name.size());
    // Another build at the recorded path does not hide the right one.
    if (!found.elf && is_build_id(wanted.build_id) && names_a_file(wanted))
        try_each(search_.find_by_name(wanted.name, wanted.archive));
    if (!found.elf)
        found.elf = find_by_build_id(wanted);
    if (!found.elf && search_.settings().trusts_binaries && paths.size() == 1 && open(paths[0]).elf) {
        found.elf = open(paths[0]).elf.get();
        messages_.warn(
            fmt::format("warning: {} It is used because of --trust-binaries, and its names may be wrong.",
                        explain_other_build(wanted, *found.elf)));
    }

    if (found.elf) {
        if (found.elf->path() != vdso_image) {
            found.path = found.elf->path();
            found.mtime = open(*found.path).mtime;
            found.is_at_recorded_path = found.path == wanted.name && !wanted.name.starts_with("/proc/") &&
                                        wanted.file.empty() && wanted.archive.empty() &&
                                        search_.settings().root.empty();
        }
    } else if (names_a_file(wanted)) {
        if (paths.size() == 1 && !open(paths[0]).elf)
            found.path = paths[0];
        // Programs map all sorts of files as data.
        if (!found.path || wanted.offsets != addressing::data_address)
            messages_.warn("warning: " + explain_absence(wanted, paths));
    }
    return found;
}

const elf_file* binaries::find_by_build_id(const image& wanted) const {
    const std::string& id = wanted.build_id;
    if (!is_build_id(id))
        return nullptr;
    const bool is_vdso = wanted.name == vdso_image;
    const elf_file* file = open_build(search_.find_cached(id, is_vdso ? "vdso" : "elf", wanted.archive), id);
    if (!file && is_vdso && own_vdso() && is_same_build(id, own_vdso()->build_id()))
        file = own_vdso();
    if (!file)
        file = open_build(search_.find_recorded(debug_folder + build_id_path(id), wanted.archive), id);
    if (!file && !is_vdso && !wanted.is_kernel)
        file = open_build(downloader_.fetch(downloader::artifact::executable, id), id);
    return file;
}

const binary& binaries::kernel(const image& wanted) const {
    return binaries_.get({"", wanted.build_id, wanted.archive, "", {}, {}}, [&] {
        const std::string& id = wanted.build_id;
        binary found{wanted.name, wanted.archive, std::nullopt, find_by_build_id(wanted)};
        if (!found.elf && is_build_id(id))
            found.elf = open_build(installed_debug_file(id, found), id);
        if (!found.elf && is_build_id(id))
            for (const std::string& path : search_.find("/vmlinux", wanted.archive))
                found.elf = found.elf ? found.elf : open_build(path, id);
        if (!found.elf)
            found.elf = open_build(downloader_.fetch(downloader::artifact::debug_file, id), id);
        return found;
    });
}

const binary& binaries::module(const image& wanted) const {
    return modules_.get({wanted.name, wanted.build_id, wanted.archive}, [&] {
        binary found{wanted.name, wanted.archive};
        if (!is_build_id(wanted.build_id))
            return found;
        for (const std::string& path : search_.find(wanted.path(), wanted.archive))
            found.elf = found.elf ? found.elf : open_build(path, wanted.build_id);
        if (!found.elf)
            found.elf = find_by_build_id(wanted);
        if (found.elf)
            found.path = found.elf->path();
        return found;
    });
}

const elf_file* binaries::own_vdso() const {
    const auto copy = []() -> std::unique_ptr<elf_file> {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number.
        const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(::getauxval(AT_SYSINFO_EHDR));
        if (!header || header->e_shoff == 0)
            return nullptr;
        // Its section headers come last.
        const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
        return std::make_unique<elf_file>(std::string(reinterpret_cast<const char*>(header), size),
                                          std::string(vdso_image));
    };
    return own_vdso_.get(copy).get();
}

std::string binaries::explain_absence(const image& wanted, const std::vector<std::string>& paths) const {
    if (paths.size() > 1)
        return fmt::format("{} matches more than one file{}: {}", wanted.name,
                           is_build_id(wanted.build_id) ? ", and none has build id " + wanted.build_id : "",
                           join(paths, ", "));
    if (paths.size() == 1) {
        const opened_file& file = open(paths[0]);
        if (!file.elf)
            return fmt::format("{} is not in a usable binary format. ({})", wanted.name, file.problem);
        return explain_other_build(wanted, *file.elf) +
               " Its symbols are not used. Give the folder of the recorded build with --image-path.";
    }
    for (const std::string& prefix : search_.prefixes(wanted.archive))
        if (const optional_path path = search_.resolve_under(prefix, wanted.name);
            path && is_regular_file(*path))
            return fmt::format("{} could not be found. The file at {} could not be read.", wanted.name,
                               prefix + wanted.name);
    return wanted.name + " could not be found.";
}

const elf_file* binaries::debug_file(const binary& owner, downloads allowed) const {
    if (!owner.elf || has_dwarf(*owner.elf))
        return nullptr;
    const elf_file* local = debug_files_.get({&owner, downloads::no}, [&] {
        std::string problem;
        const elf_file* file = find_debug_file(owner, problem);
        if (!file && !problem.empty())
            messages_.warn(fmt::format("warning: a debug file of {} is not used. ({})", owner.name, problem));
        return file;
    });
    if (local || allowed == downloads::no)
        return local;
    return debug_files_.get({&owner, downloads::yes}, [&] {
        const std::string& id = owner.elf->build_id();
        return open_build(downloader_.fetch(downloader::artifact::debug_file, id), id);
    });
}

std::optional<std::string> binaries::installed_debug_file(std::string_view build_id,
                                                          const binary& owner) const {
    return find_recorded(debug_folder + build_id_path(build_id) + ".debug", owner);
}

const elf_file* binaries::find_debug_file(const binary& owner, std::string& problem) const {
    const std::string& id = owner.elf->build_id();
    if (!is_build_id(id))
        return follow_debug_link(owner, problem);
    const optional_path installed = installed_debug_file(id, owner);
    const elf_file* file = open_build(installed, id);
    if (installed && !file)
        problem = open(*installed).why_unusable();
    if (!file)
        file = follow_debug_link(owner, problem);
    // Where oparchive puts one that was found by its build id.
    if (!file && owner.path)
        file = open_build(
            search_.find_beside(folder_of(*owner.path) + "/.debug/" + id.substr(2) + ".debug", owner.archive),
            id);
    // The cache may also have the binary as it was before it was stripped.
    for (const char* name : {"debug", "elf"})
        if (!file)
            if (const elf_file* cached = open_build(search_.find_cached(id, name, owner.archive), id);
                cached && cached != owner.elf &&
                (has_dwarf(*cached) ||
                 (cached->find_section(SHT_SYMTAB) && !owner.elf->find_section(SHT_SYMTAB))))
                file = cached;
    return file;
}

const elf_file* binaries::follow_debug_link(const binary& owner, std::string& problem) const {
    const std::string_view link = owner.elf->bytes_of(".gnu_debuglink");
    const std::string name(link.substr(0, link.find('\0')));
    const size_t checksum_offset = (name.size() + 4) & ~size_t{3};
    if (name.empty() || checksum_offset + 4 > link.size())
        return nullptr;
    const auto checksum = load<u32>(link.data() + checksum_offset, owner.elf->order());

    const std::string folder = folder_of(owner.name);
    std::vector<std::string> paths;
    for (const std::string& recorded : {folder + "/.debug/", debug_folder + folder + "/", folder + "/"})
        std::ranges::move(search_.find(recorded + name, owner.archive), std::back_inserter(paths));
    if (optional_path installed = find_recorded(debug_folder + folder + "/" + name, owner))
        paths.push_back(std::move(*installed));
    if (owner.path)
        for (const char* beside : {"/.debug/", "/"})
            if (optional_path path =
                    search_.find_beside(folder_of(*owner.path) + beside + name, owner.archive))
                paths.push_back(std::move(*path));
    const optional_path replaced = search_.find_recorded(owner.name, owner.archive);
    for (auto path = paths.begin(); path != paths.end(); ++path) {
        if (*path == owner.path || *path == replaced || std::find(paths.begin(), path, *path) != path)
            continue;
        const opened_file& file = open(*path);
        if (file.elf && checksum_of(*path) == checksum)
            return file.elf.get();
        problem = file.why_unusable();
    }
    return nullptr;
}

const elf_file* binaries::mini_debug_file(const elf_file& owner) const {
    const std::string_view packed = owner.bytes_of(".gnu_debugdata");
    if (packed.empty())
        return nullptr;
    const auto unpack = [&]() -> std::unique_ptr<elf_file> {
        const std::string name = owner.path() + ": .gnu_debugdata";
        try {
            return std::make_unique<elf_file>(unpack_file(packed, name), name);
        } catch (const error& problem) {
            messages_.warn(fmt::format("warning: {}", problem.what()));
            return nullptr;
        }
    };
    return mini_debug_files_.get(&owner, unpack).get();
}

const elf_file* binaries::shared_debug_file(const binary& owner, const elf_file& holder,
                                            const shared_link& link) const {
    const auto open_target = [&](const optional_path& path) {
        const elf_file* file = path ? open(*path).elf.get() : nullptr;
        return file && is_target_of(link, *file) ? file : nullptr;
    };
    const std::string beside = folder_of(holder.path()) + "/";
    std::vector<optional_path> paths{
        search_.find_beside(beside + link.path, owner.archive),
        search_.find_beside(beside + std::string(base_name(link.path)), owner.archive)};
    if (is_build_id(link.id))
        paths.push_back(installed_debug_file(link.id, owner));
    paths.push_back(find_recorded(link.path, owner));
    std::ranges::move(search_.find(link.path, owner.archive), std::back_inserter(paths));
    for (const optional_path& path : paths)
        if (const elf_file* file = open_target(path))
            return file;
    return open_target(downloader_.fetch(downloader::artifact::debug_file, link.id));
}

std::vector<std::string> binaries::split_debug_files(const binary& owner, const std::string& directory,
                                                     const std::string& name) const {
    std::vector<std::string> paths =
        search_.find(name.starts_with('/') ? name : directory + "/" + name, owner.archive);
    const std::string beside = folder_of(owner.elf->path()) + "/";
    for (const std::string& other : {beside + name, beside + std::string(base_name(name))})
        if (optional_path path = search_.find_beside(other, owner.archive))
            paths.push_back(std::move(*path));
    return paths;
}

const elf_file* binaries::package_file(const binary& owner) const {
    std::vector<std::string> paths = search_.find(owner.name + ".dwp", owner.archive);
    if (optional_path beside = search_.find_beside(owner.elf->path() + ".dwp", owner.archive))
        paths.insert(paths.begin(), std::move(*beside));
    if (paths.empty())
        return nullptr;
    const opened_file& file = open(paths[0]);
    if (!file.elf)
        fail("{}", file.problem);
    return file.elf.get();
}

} // namespace opsift
