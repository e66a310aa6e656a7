#include "libpp/write/archive.h"

#include "libpp/image/elf/build_id.h"
#include "libpp/image/elf/elf_file.h"
#include "libpp/image/find/file_search.h"
#include "libpp/image/image_library.h"
#include "libpp/image/kernel/kernel_sources.h"
#include "libutil++/error.h"
#include "libutil++/files/permissions.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>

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

// Readers look beside a binary under the name of its debug link, and under that of its build id.
std::string debug_file_name(const elf_file& binary, const elf_file& debug) {
    std::string_view link = binary.bytes_of(".gnu_debuglink");
    const std::string_view own = base_name(debug.path());
    if (own == take_until(link, '\0') || !is_build_id(binary.build_id()))
        return std::string(own);
    return binary.build_id().substr(2) + ".debug";
}

} // namespace

std::vector<const image*> needed_images(const profile& samples, std::optional<input_id> of) {
    id_vector<image_id, u8> is_needed(samples.images.size());
    id_vector<stack_id, u8> is_seen(samples.stacks.size());
    for (const slice& part : samples.slices) {
        if (of && part.key.input != of)
            continue;
        is_needed[part.key.image] = 1;
        for (const cell& entry : part.cells)
            for (stack_id at = entry.callers; at != no<stack_id> && is_seen[at] == 0;
                 at = samples.stacks[at].parent)
                is_seen[at] = is_needed[samples.stacks[at].image] = 1;
    }
    // A call-graph file of a session belongs to its caller's image.
    for (const edge_slice& part : samples.edges)
        is_needed[part.from_image] |= (!of || part.key.input == of) && !part.edges.empty() ? 1 : 0;
    std::vector<const image*> needed;
    for (const image_id id : samples.images.ids())
        if (is_needed[id] != 0)
            needed.push_back(&samples.images[id]);
    std::ranges::sort(needed, [](const image* left, const image* right) { return *left < *right; });
    return needed;
}

bool archive_plan::add(const std::string& source, const std::string& place) {
    const auto [known, is_new] = files_.try_emplace(tidy_path("/" + place), source);
    if (is_new)
        list(source);
    return known->second == source;
}

void archive_plan::list(const std::string& source) {
    if (listed_.insert(source).second)
        sources_.push_back(source);
}

bool archive_plan::check_kind(const std::string& source, packed_kind kind) {
    const bool fits = is_of_kind(source, kind);
    if (!fits)
        messages_.warn(fmt::format("warning: {} is not archived: it is not what the profile takes it for",
                                   on_one_line(source)));
    return fits;
}

bool archive_plan::add_kernel_file(const std::string& source, const std::string& place, packed_kind kind) {
    if (!check_kind(source, kind) || !add(source, place))
        return false;
    private_.insert(tidy_path(place));
    return true;
}

// A session may be someone else's, and a link in it may lead to any file of ours.
void archive_plan::add_if_inside(const std::string& folder, const std::string& source,
                                 const std::string& place) {
    if (!is_regular_file(source))
        return;
    if (real_path(source).value_or("").starts_with(real_path(folder).value_or(folder) + "/"))
        add(source, place);
    else
        messages_.warn(
            fmt::format("warning: {} is not archived: a link leads out of the session", on_one_line(source)));
}

void archive_plan::add_images(const profile& samples, image_library& images, workers pool) {
    std::vector<const image*> needed = needed_images(samples);
    std::erase_if(needed, [](const image* entry) { return entry->offsets == addressing::named; });
    std::vector<const image*> kernel_parts;
    std::ranges::copy_if(needed, std::back_inserter(kernel_parts),
                         [](const image* entry) { return is_in_kallsyms(*entry); });
    for (const image* entry : needed) {
        if (is_in_kallsyms(*entry)) {
            add_kernel(std::exchange(kernel_parts, {}), images, pool);
        } else if (entry->is_jit && !entry->file.empty()) {
            list(entry->file); // its place is in its session
        } else if (const elf_file* binary = images.elf_of(*entry)) {
            if (const std::optional<std::string> source = images.file_of(*entry))
                add_binary(*entry, *source, images);
            else
                in_memory_[cached_place(entry->build_id, "vdso")] = binary->bytes();
        }
        for (const auto& [source, place] : images.supporting_files_of(*entry))
            add(source, place);
    }
    // Whatever lies at an image's path in an archive is taken for the file that ran.
    for (const image* entry : needed)
        if (entry->change != file_change::none && entry->change != file_change::superseded &&
            images.elf_of(*entry) == nullptr && files_.contains(tidy_path(entry->name)))
            fail("{} was written over, and an archive cannot tell its builds apart; make one for each run, "
                 "or for each process with tgid:",
                 on_one_line(entry->name));
}

void archive_plan::add_side_files(const input& recording, std::span<const std::string> places,
                                  image_library& images) {
    for (const std::string& place : places) {
        const auto known = recording.side_file_sources.find(place);
        const std::optional<std::string> source = known != recording.side_file_sources.end()
                                                      ? known->second
                                                      : images.find_recorded(place, recording.archive);
        if (source && check_kind(*source, packed_kind::jit_names) && !add(*source, place) &&
            !has_same_bytes(*source, files_[tidy_path("/" + place)]))
            fail("two files would both be {} in the archive", on_one_line(place));
    }
}

void archive_plan::add_binary(const image& binary, const std::string& source, image_library& images) {
    const bool is_at_its_path = images.find_recorded(binary.name, binary.archive) == source;
    // For a session, OProfile keeps the path where a search found the file.
    std::string place = tidy_path(
        binary.mtime && !is_at_its_path ? images.without_root(source, binary.archive) : "/" + binary.name);
    const bool has_path = binary.name.starts_with('/') && (is_at_its_path || !is_build_id(binary.build_id)) &&
                          binary.name.find("/../") == std::string::npos;
    if (binary.inode.is_known()) {
        place = archived_place(binary.inode, binary.name);
        add(source, place);
    } else if (!(has_path || binary.mtime) || !add(source, place)) {
        if (!is_build_id(binary.build_id) && has_path)
            fail("{} and {} would both be {} in the archive", files_[place], source, place);
        place = is_build_id(binary.build_id)
                    ? cached_place(binary.build_id, binary.name == vdso_image ? "vdso" : "elf")
                    : place;
        add(source, place);
    }
    if (const elf_file* debug = images.debug_file_of(binary))
        add(debug->path(), folder_of(place) + "/.debug/" + debug_file_name(*images.elf_of(binary), *debug));
}

void archive_plan::add_kernel(std::span<const image* const> parts, image_library& images, workers pool) {
    std::set<std::string_view> builds;
    for (const image* entry : parts)
        if (entry->name == kallsyms_image && is_build_id(entry->build_id))
            builds.insert(entry->build_id);
    // Modules go first: the list that has them serves the kernel too, but perf's copy may lack them.
    for (const image* entry : parts)
        if (entry->offsets == addressing::module_offset && builds.size() < 2 &&
            images.symbols_of(*entry, pool).symbol_count() != 0) {
            const std::string list = images.file_of(*entry).value();
            if (add_kernel_file(list, std::string(kallsyms_image), packed_kind::kernel_symbols) &&
                is_regular_file(folder_of(list) + "/modules"))
                add_kernel_file(folder_of(list) + "/modules", "/proc/modules", packed_kind::kernel_modules);
        }
    for (const image* entry : parts)
        if (entry->offsets != addressing::module_offset)
            if (const std::optional<std::string> list = images.file_of(*entry))
                add_kernel_file(*list,
                                builds.size() > 1 && is_build_id(entry->build_id)
                                    ? cached_place(entry->build_id, "kallsyms")
                                    : std::string(kallsyms_image),
                                packed_kind::kernel_symbols);
}

void archive_plan::add_stats(const std::string& session, const std::string& place) {
    if (!is_directory(session + "/stats"))
        return;
    const std::vector<std::string> present = names_in(session + "/stats");
    std::vector<std::string> names = {"event_lost_overflow"};
    for (const std::string& name : present)
        if (name.starts_with("cpu"))
            names.push_back(name + "/sample_lost_overflow");
    if (is_directory(session + "/stats/throttled")) {
        folders_.push_back(place + "/stats/throttled");
        for (const std::string& name : names_in(session + "/stats/throttled"))
            names.push_back("throttled/" + name);
    }
    names.emplace_back("total_samples");
    std::ranges::copy_if(present, std::back_inserter(names),
                         [](const std::string& name) { return name.starts_with("lost_"); });
    // The second slash is only to match OProfile's list.
    for (const std::string& name : names)
        add_if_inside(session, fmt::format("{}/stats//{}", session, name),
                      fmt::format("{}/stats/{}", place, name));
}

void archive_plan::add_session_dir(const std::string& session_dir, std::span<const recorded_session> sessions,
                                   std::vector<std::string> files, const std::string& place) {
    const auto place_of = [&](const recorded_session& session) { return place + "/samples/" + session.name; };
    for (const recorded_session& session : sessions)
        add_stats(session.folder, place_of(session));
    std::ranges::sort(files);
    std::erase_if(files, [&](const std::string& file) {
        return file.ends_with(".jo") && !check_kind(file, packed_kind::elf);
    });
    for (const std::string& file : files)
        for (const recorded_session& session : sessions) {
            if (!file.starts_with(session.folder + "/{"))
                continue;
            const std::string below = file.substr(session.folder.size());
            if (!add(file, place_of(session) + below))
                fail("two sessions would both be {} in the archive", place_of(session));
            if (below.find("/{kern}/") != std::string::npos ||
                below.find(kallsyms_image) != std::string::npos)
                private_.insert(tidy_path(place_of(session) + below));
        }
    for (const char* name : {"/abi", "/samples/oprofiled.log", "/samples/operf.log"})
        add_if_inside(folder_of(session_dir + name), session_dir + name, place + name);
}

void archive_plan::write(staged_folder& staged, workers pool) const {
    for (const std::string& source : sources_)
        staged.inputs().add(source);
    const std::vector<std::pair<std::string_view, std::string>> copies(files_.begin(), files_.end());
    parallel_for(pool, copies.size(), [&](size_t at) {
        copy_below(staged.path(), copies[at].first.substr(1), copies[at].second);
    });
    // Copies keep their permissions, so it is their folders that hide them as the originals' do.
    std::set<std::pair<std::string, std::string>> hidden;
    for (const auto& [place, source] : files_)
        if (hidden.emplace(folder_of(place), folder_of(source)).second)
            hide_like(staged.path() + folder_of(place), source);
    for (const std::string& place : private_)
        keep_to_owner(staged.path() + place);
    for (const auto& [place, bytes] : in_memory_)
        write_below(staged.path(), place.substr(1), bytes);
    for (const std::string& place : folders_)
        make_folders(staged.path() + tidy_path(place));
}

} // namespace opsift
