#include "libpp/read/recording/process/mapped_files.h"

#include "libpp/model/programs.h"
#include "libpp/read/recording/process/live_process.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift::perf {
namespace {

// Mappings that are this close in time stay one site.
constexpr u64 time_step = u64{1} << 20;

} // namespace

bool is_jitdump(std::string_view path) {
    const std::string_view name = base_name(path);
    return name.starts_with("jit-") && name.ends_with(".dump");
}

mapped_files::mapped_files(const read_request& request)
    : request_(request), sees_host_(request.programs && request.programs->sees_host(request.archive)),
      period_(request.input_times) {}

void mapped_files::add_process(i32 pid, u64 time) {
    first_time_ = first_time_ == 0 ? time : first_time_;
    last_time_ = std::max(last_time_, time);
    if (sees_host_ && known_pids_.insert(pid).second)
        unchecked_pids_.push_back(pid);
}

file_number mapped_files::add(const mapping_record& record) {
    add_process(record.pid, record.clock.time);
    auto known = paths_.find(record.path);
    if (known == paths_.end())
        known = paths_.try_emplace(std::string(record.path)).first;
    path_facts& path = known->second;
    // perf inject --jit makes up these mappings, with a generation of 1, and their files after the recording.
    const bool is_injected = base_name(record.path).starts_with("jitted-");
    if (path.files.empty() && record.is_executable && !is_injected && may_be_of_host())
        path.times = times_of(known->first);

    const u64 time = record.clock.time;
    mapped_file file{&*known, record.file};
    file.identity.generation = is_injected ? 0 : file.identity.generation;
    if (time != 0 && path.times && period_.may_hold_after(path.times->modified, time - first_time_))
        file.mapped_by = time | (time_step - 1);

    file_number& number = path.by_inode[{telling_device(file.identity), file.identity.inode}];
    mapped_file& before = files_[number];
    const bool is_known = number != file_number::none && is_same_file(before.identity, file.identity);
    // What perf makes up for a running process has no generation.
    if (is_known) {
        before.identity.generation |= file.identity.generation;
        file.identity = before.identity;
    }
    // A record with a build id has no inode, and says nothing of the order of those that have.
    if (file.identity.is_known()) {
        path.has_several |= path.last.is_known() && !is_same_file(path.last, file.identity);
        path.last = file.identity;
    }
    if (!is_known || before.mapped_by != file.mapped_by) {
        number = files_.add(file);
        path.files.push_back(number);
    }
    return number;
}

void mapped_files::finish(u64 first_time, u64 last_time, bool is_perfs_file) {
    is_finished_ = true;
    machine_by_inodes_.reset();
    period_.set_span(first_time_ == 0 ? first_time : std::min(first_time_, first_time),
                     std::max(last_time_, last_time), is_perfs_file);
}

// Whether the file was written after this mapping, while perf was still running.
bool mapped_files::is_overwritten(const mapped_file& file, i64 modified) const {
    if (file.mapped_by == 0 || !(modified <= period_.end()))
        return false;
    // A file that is mapped once has often been built just before, so allow for the clocks' drift. With a
    // later mapping, the write most likely came between the two.
    const bool is_mapped_again = &files_[file.path->second.files.back()] != &file;
    const auto drift = static_cast<i64>(is_mapped_again ? 0 : 20'000'000 + file.mapped_by / 10'000);
    const std::optional<i64> likely = period_.likely(file.mapped_by);
    return modified > period_.latest(file.mapped_by) || (likely && modified > *likely + drift);
}

file_change mapped_files::change_in(const mapped_file& file, const file_status& found) const {
    // A process goes on writing to it after the recording.
    if (is_jitdump(file.path->first))
        return change_of(file.identity, found, std::nullopt);
    const file_change change = change_of(file.identity, found, period_.end());
    return change == file_change::none && is_overwritten(file, found.times.modified) ? file_change::modified
                                                                                     : change;
}

// Text and unfinished recordings name no host. A file that is still here shows that it was this one, and
// several, of which none is the one that ran, that it was not.
bool mapped_files::is_of_this_machine(const mapped_file& file, const file_status& found) {
    if (machine_ != recorded_on::unknown)
        return machine_ == recorded_on::this_machine;
    if (!machine_by_inodes_) {
        size_t others = 0;
        const bool has_any = std::ranges::any_of(paths_, [&](const path_entry& path) {
            const auto here = path.second.times ? status_of(path.first) : std::nullopt;
            others += here && here->has_plain_inode && path.second.last.is_known() ? 1 : 0;
            return here && is_same_file(path.second.last, *here);
        });
        machine_by_inodes_ = has_any      ? recorded_on::this_machine
                             : others > 2 ? recorded_on::other_machine
                                          : recorded_on::unknown;
    }
    if (machine_by_inodes_ != recorded_on::unknown)
        return machine_by_inodes_ == recorded_on::this_machine;
    return file.identity.is_known() &&
           (file.identity.device == found.identity.device || !found.has_plain_inode);
}

file_change mapped_files::change_on_host(const mapped_file& file, const file_status& found) {
    const file_change change = change_in(file, found);
    return change != file_change::none && is_of_this_machine(file, found) ? change : file_change::none;
}

// Whether the file at its path is known to be another of those that the recording has there.
bool mapped_files::is_another_of(const mapped_file& file, const std::string& archive) const {
    const auto& [name, facts] = *file.path;
    const auto path = request_.programs && archive.empty() ? request_.programs->find_side_file(name, archive)
                                                           : std::nullopt;
    const auto found = path ? status_of(*path) : std::nullopt;
    return found && !is_same_file(file.identity, *found) &&
           std::ranges::any_of(
               facts.files, [&](file_number other) { return is_same_file(files_[other].identity, *found); });
}

// The inode or the build id has to agree, so it does not matter whether the pid is still the same process's.
std::string mapped_files::find_in_containers(const mapped_file& file, const std::string& build_id) {
    for (const i32 pid : std::exchange(unchecked_pids_, {}))
        if (const auto view = foreign_view_of(pid))
            containers_[*view].push_back(pid);
    for (const auto& [view, pids] : containers_) {
        const auto path = resolve_inside(root_of(pids.front()), file.path->first);
        const auto found = path ? status_of(*path) : std::nullopt;
        if (!path || !found)
            continue;
        const auto maps_it = [&](i32 pid) { return maps_file(pid, file.identity); };
        const bool is_its_inode =
            is_same_file(file.identity, *found) ||
            (file.identity.is_known() && !found->has_plain_inode && std::ranges::any_of(pids, maps_it));
        if ((is_its_inode && change_in(file, *found) == file_change::none) ||
            (!build_id.empty() && request_.programs->is_of_build(*path, build_id)))
            return *path;
    }
    return {};
}

void mapped_files::describe_on_host(const mapped_file& file, image& entry, bool has_id_of_table,
                                    bool is_last) {
    program_source& programs = *request_.programs;
    const std::optional<file_status> here = status_of(entry.name);
    const file_change change = here ? change_on_host(file, *here) : file_change::none;
    const bool has_several = file.path->second.has_several;
    const bool is_here = here && change == file_change::none && is_same_file(file.identity, *here);
    if (is_here && !has_several)
        return;

    // The file changed while perf ran, so the id that perf took from it at the end is of another build.
    const bool is_id_late =
        has_id_of_table && change != file_change::none &&
        period_.holds(change == file_change::modified ? here->times.modified : here->times.changed) &&
        (file.identity.device == here->identity.device || !here->has_plain_inode) && !has_several &&
        programs.is_of_build(entry.name, entry.build_id);
    if (is_id_late)
        entry.build_id.clear();
    if (!has_several && !entry.build_id.empty() && here && programs.is_of_build(entry.name, entry.build_id))
        return;

    const std::string own = is_here ? entry.name : find_in_containers(file, entry.build_id);
    if (own.empty()) {
        if (is_last && entry.build_id.empty())
            entry.change = change;
        return;
    }
    // perf lists a path once for each container, and does not say which id is whose.
    if (has_several && has_id_of_table && !entry.build_id.empty() &&
        !programs.is_of_build(own, entry.build_id)) {
        entry.build_id.clear();
        entry.inode = file.identity;
    }
    entry.change = file_change::none;
    entry.file = is_here ? "" : own;
    // Another recording may have the host's file at that path, or another container's.
    if (!is_here && entry.build_id.empty())
        entry.inode = file.identity;
}

void mapped_files::describe(file_number number, image& entry, bool has_id_of_table) {
    const mapped_file& file = files_[number];
    const path_facts& path = file.path->second;
    const bool is_one_of_several = path.has_several && file.identity.is_known();
    const bool is_last =
        !is_finished_ || !is_one_of_several ||
        (is_same_file(file.identity, path.last) && (has_id_of_table || !is_another_of(file, entry.archive)));
    const image as_last = entry;
    if (!is_last) {
        entry.build_id.clear();
        entry.inode = file.identity;
        entry.change = file_change::superseded;
    }
    if (!request_.programs)
        return;
    if (may_be_of_host()) {
        describe_on_host(file, entry, has_id_of_table, is_last);
    } else if (!entry.archive.empty() && file.identity.is_known()) {
        if (const auto kept =
                request_.programs->find_side_file(archived_place(file.identity, entry.name), entry.archive)) {
            entry.build_id.clear();
            entry.inode = file.identity;
            entry.change = file_change::none;
            entry.file = *kept;
        }
    }
    if (request_.programs->trusts_host() && entry.change != file_change::none)
        entry = as_last;
}

} // namespace opsift::perf
