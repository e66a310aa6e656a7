// Tells which of a recording's mappings, names and forks some of its samples need.
//
// A pid has several lives: a new one begins with each fork that hands it out and with each exec. A sample
// needs the changes of its life. If that began with a fork, it also needs what it inherited: the changes of
// the parent's life up to then.
#pragma once

#include "libpp/read/recording/process/timeline.h"
#include "libutil++/hash.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace opsift::perf {

enum class life_id : u32 {};

using name_set = std::set<std::string, std::less<>>;

class change_log {
public:
    // In the order in which they are applied, by which they are numbered from 0.
    void add(const mapping_record& record);
    void add(const comm_record& record);
    void add(const fork_record& record);
    void add(const kernel_symbol_record& record);

    size_t size() const { return changes_.size(); }
    // By the position in its clock.
    std::optional<size_t> number_at(u64 position) const;

    life_id life_at(i32 pid, moment when);

    // Says that a sample of that life is kept.
    void keep(life_id life);
    bool has_kept_samples(life_id life) const { return lives_[life].needed_before == all_changes; }

    struct needs {
        std::vector<bool> changes; // by their numbers
        std::set<i32> pids;
        name_set paths; // that those changes map
    };
    // Data files, modules and BPF programs are needed only if they are among the images that are `used`.
    needs needed(const name_set& used) const;

private:
    static constexpr size_t all_changes = ~size_t{0};

    struct life_facts {
        i32 pid = 0;
        std::optional<life_id> parent;
        size_t first_change = 0;
        size_t needed_before = 0;
    };
    struct change {
        std::optional<life_id> life; // nothing for the kernel's
        const std::string* name = nullptr;
        bool needs_use = false;
        file_identity file;
    };

    void add(change made, std::string_view name, moment clock);
    life_id begin_life(i32 pid, moment when, std::optional<life_id> parent);

    id_vector<life_id, life_facts> lives_;
    hash_map<i32, timeline<life_id>> lives_of_pids_;
    std::vector<change> changes_;
    hash_map<u64, size_t> numbers_;
    name_set names_;
};

} // namespace opsift::perf
