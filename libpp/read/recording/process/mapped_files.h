// The files that a recording's processes mapped, told apart by inode, and where each of them is now.
//
// One path can be several files: a program was rebuilt, or containers have their own. perf's table of build
// ids goes by path, and is made when the recording ends, so it describes the file that was mapped last.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/read/recording/process/evidence.h"
#include "libpp/read/recording/process/records.h"
#include "libutil++/hash.h"

#include <map>
#include <string>
#include <vector>

namespace opsift::perf {

enum class file_number : u32 { none };

// Where the recording was made, by the host name in it.
enum class recorded_on : u8 { unknown, this_machine, other_machine };

// JIT compilers announce such a file by mapping it.
bool is_jitdump(std::string_view path);

// One thread at a time.
class mapped_files {
public:
    // Borrows the request.
    explicit mapped_files(const read_request& request);

    // In the order in which they were mapped.
    file_number add(const mapping_record& record);
    // At a fork or an exec, after which it may map nothing itself.
    void add_process(i32 pid, u64 time);
    void set_machine(recorded_on machine) { machine_ = machine; }
    // After the last record; see recording_period::set_span.
    void finish(u64 first_time, u64 last_time, bool is_perfs_file);

    // Fills in an image that has its name and the build id of its mapping or of the table. Until finish(),
    // each file is taken for the last one at its path.
    void describe(file_number number, image& entry, bool has_id_of_table);

    // Whether this machine's files and processes may be those of the recording.
    bool may_be_of_host() const { return sees_host_ && machine_ != recorded_on::other_machine; }
    const recording_period& period() const { return period_; }
    const file_identity& identity_of(file_number number) const { return files_[number].identity; }

private:
    struct path_facts {
        std::vector<file_number> files;
        file_identity last;
        std::map<std::pair<u64, u64>, file_number> by_inode; // the latest of each device and inode number
        bool has_several = false;
        std::optional<file_times> times; // of the file that is there on the host, if it was mapped as code
    };
    using path_entry = std::pair<const std::string, path_facts>;
    struct mapped_file {
        const path_entry* path = nullptr;
        file_identity identity;
        u64 mapped_by = 0; // only if the file may have been written after that, while the recording ran
    };

    bool is_overwritten(const mapped_file& file, i64 modified) const;
    file_change change_in(const mapped_file& file, const file_status& found) const;
    file_change change_on_host(const mapped_file& file, const file_status& found);
    bool is_of_this_machine(const mapped_file& file, const file_status& found);
    bool is_another_of(const mapped_file& file, const std::string& archive) const;
    std::string find_in_containers(const mapped_file& file, const std::string& build_id);
    void describe_on_host(const mapped_file& file, image& entry, bool has_id_of_table, bool is_last);

    const read_request& request_;
    bool sees_host_;
    recorded_on machine_ = recorded_on::unknown;
    std::optional<recorded_on> machine_by_inodes_;
    recording_period period_;
    bool is_finished_ = false;
    u64 first_time_ = 0;
    u64 last_time_ = 0;
    std::map<std::string, path_facts, std::less<>> paths_;
    id_vector<file_number, mapped_file> files_{1};
    std::vector<i32> unchecked_pids_;
    hash_set<i32> known_pids_;
    // The processes that are alive and see other files than we do, by what they see.
    std::map<std::pair<file_identity, file_identity>, std::vector<i32>> containers_;
};

} // namespace opsift::perf
