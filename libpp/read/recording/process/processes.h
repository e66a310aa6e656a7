// The history of every process and thread, and of the kernel: what each had mapped, and was called, when.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/read/recording/process/address_map.h"
#include "libpp/read/recording/process/jit_code.h"
#include "libpp/read/recording/process/sites.h"
#include "libpp/read/recording/process/timeline.h"
#include "libutil++/hash.h"

#include <deque>
#include <map>
#include <optional>
#include <string>

namespace opsift::perf {

// One execution of a program. Its samples can come before the mapping that says which program it is.
enum class execution_id : u32 { none };
enum class comm_id : u32 { unknown };

struct process_state {
    map_version mappings{}; // to a site and its kind
    map_version loaded{};   // for data addresses: from all of each ELF file to its site and link-time address
    execution_id executing{};
    u32 jitdump = 0;

    bool operator==(const process_state&) const = default;
};

// What a sample sees.
struct thread_view {
    process_state process;
    map_version kernel{};
    comm_id comm{};
    site_id app{};
    execution_id unsettled{}; // if its app may yet change
    interval valid;
};

// The symbol that perf recorded the address of, to undo KASLR by.
struct kernel_anchor {
    std::string symbol;
    u64 address = 0;
};

// A file that gives names while a recording is read.
struct side_file {
    std::string place; // where it is sought in an archive
    std::string found;
};

// What tells a process from others that had its pid.
struct process_origin {
    std::optional<u64> began; // unless it was running already
    site_id program{};
    u64 program_address = 0;
};

struct jitdump_file {
    side_file file;
    u64 size = 0; // when it was read
    jit_code code;
};

// Whether a mapping in the kernel is of a module, and not of the kernel itself.
bool is_module_mapping(std::string_view path);

// Any thread may call the const members, while nothing is added.
class processes {
public:
    // Borrows both.
    processes(const read_request& request, site_table& sites);

    void add(const mapping_record& record);
    void add(const comm_record& record);
    void add(const fork_record& record);
    void add(const kernel_symbol_record& record);
    void use_monotonic_clock() { has_monotonic_clock_ = true; }

    // Rises with each change.
    u64 generation() const { return generation_; }
    thread_view view(i32 pid, i32 tid, moment when) const;
    map_range find(map_version version, u64 address) const { return maps_.find(version, address); }

    // An execution with no program of its own, as far as is known, is the kernel's.
    site_id app_of(execution_id id) const { return executions_[id].app; }

    process_origin origin_of(i32 pid) const;

    const std::string& name_of(comm_id comm) const { return comms_[comm]; }
    std::map<i32, std::string> last_thread_names() const;
    // Nothing if the kernel's addresses were hidden or not recorded.
    const std::optional<kernel_anchor>& anchor() const { return anchor_; }
    // Null for 0.
    const jitdump_file* jitdump(u32 number) const { return number == 0 ? nullptr : &jitdumps_[number - 1]; }

private:
    struct execution {
        site_id app = site_id::kernel;
        i32 pid = all; // that started it
        bool is_settled = false;
        comm_id awaited{}; // after what may or may not have been an exec: the new name
        u64 app_address = 0;
        bool is_from_exec = false;
        // If perf listed the mappings of a running process: how much the app looks like its program.
        std::optional<int> likelihood;
    };

    void add_to_kernel(const mapping_record& record);
    void assign_in_kernel(moment when, u64 start, u64 length, const map_content& content);
    map_version assigned(map_version old, u64 start, u64 length, const map_content& content);
    void add_program(process_state& state, const mapping_record& record, site_id file);
    void add_segments(process_state& state, const mapping_record& record, site_id file);
    int likelihood_as_program(const mapping_record& record);
    void note_beginning(i32 pid, moment when);
    u32 read_jitdump(site_id mapped);

    const read_request& request_;
    site_table& sites_;
    address_map maps_;
    hash_map<i32, timeline<process_state>> processes_;
    hash_map<i32, timeline<comm_id>> threads_;
    timeline<map_version> kernel_;
    std::optional<kernel_anchor> anchor_;
    id_vector<execution_id, execution> executions_{1};
    id_vector<comm_id, std::string> comms_{1};
    text_map<std::string, comm_id> comm_ids_;
    std::deque<jitdump_file> jitdumps_; // They stay where they are.
    hash_map<site_id, u32> jitdump_numbers_;
    hash_map<i32, u64> beginnings_;
    bool has_monotonic_clock_ = false;
    u64 generation_ = 1;
};

} // namespace opsift::perf
