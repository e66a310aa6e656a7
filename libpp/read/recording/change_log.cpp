#include "libpp/read/recording/change_log.h"

#include "libpp/read/recording/process/processes.h"

#include <algorithm>

namespace opsift::perf {

void change_log::add(change made, std::string_view name, moment clock) {
    made.name = &*names_.emplace(name).first;
    numbers_[clock.position] = changes_.size();
    changes_.push_back(made);
}

void change_log::add(const mapping_record& record) {
    if (record.is_kernel) {
        add({.needs_use = true}, is_module_mapping(record.path) ? record.path : kallsyms_image, record.clock);
        return;
    }
    add({.life = life_at(record.pid, record.clock),
         .needs_use = !record.is_executable && memory_name(record.path).empty(),
         .file = record.file},
        record.path, record.clock);
}

void change_log::add(const comm_record& record) {
    add({record.is_exec ? begin_life(record.pid, record.clock, std::nullopt)
                        : life_at(record.pid, record.clock)},
        {}, record.clock);
}

void change_log::add(const fork_record& record) {
    const bool is_new = record.pid != record.parent_pid && !record.is_synthesized;
    add({is_new ? begin_life(record.pid, record.clock, life_at(record.parent_pid, record.clock))
                : life_at(record.pid, record.clock)},
        {}, record.clock);
}

void change_log::add(const kernel_symbol_record& record) {
    add({.needs_use = true}, record.name, record.clock);
}

std::optional<size_t> change_log::number_at(u64 position) const {
    const auto known = numbers_.find(position);
    return known == numbers_.end() ? std::nullopt : std::optional(known->second);
}

life_id change_log::life_at(i32 pid, moment when) {
    const auto [known, is_new] = lives_of_pids_.try_emplace(pid);
    if (is_new)
        known->second.set({}, lives_.add({pid}));
    interval ignored;
    return known->second.at(when, ignored);
}

life_id change_log::begin_life(i32 pid, moment when, std::optional<life_id> parent) {
    life_at(pid, when);
    const life_id made = lives_.add({pid, parent, changes_.size()});
    lives_of_pids_[pid].set(when, made);
    return made;
}

void change_log::keep(life_id life) {
    size_t before = all_changes;
    for (std::optional<life_id> at = life; at && lives_[*at].needed_before < before;
         at = lives_[*at].parent) {
        lives_[*at].needed_before = before;
        before = lives_[*at].first_change;
    }
}

change_log::needs change_log::needed(const name_set& used) const {
    needs found{std::vector<bool>(changes_.size())};
    std::map<const std::string*, size_t> last_mappings;
    for (size_t number = 0; number < changes_.size(); ++number) {
        const change& each = changes_[number];
        if (each.file.is_known())
            last_mappings[each.name] = number;
        if ((each.life && number >= lives_[*each.life].needed_before) ||
            (each.needs_use && !used.contains(*each.name)))
            continue;
        found.changes[number] = true;
        found.paths.insert(*each.name);
        if (each.life)
            found.pids.insert(lives_[*each.life].pid);
    }
    // Of several files at one path, the last is the one that a build id and the path itself stand for.
    // Without its mapping, another would take its place.
    std::map<const std::string*, size_t> last_kept;
    for (size_t number = 0; number < changes_.size(); ++number)
        if (found.changes[number] && changes_[number].file.is_known())
            last_kept[changes_[number].name] = number;
    for (const auto& [path, number] : last_kept)
        if (!is_same_file(changes_[number].file, changes_[last_mappings[path]].file))
            found.changes[last_mappings[path]] = true;
    return found;
}

} // namespace opsift::perf
