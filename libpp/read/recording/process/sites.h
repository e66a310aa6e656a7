// A site is what samples are filed under while a recording is read. It becomes an image only at the end,
// when build ids, the kernel's address and JIT maps are all known.
#pragma once

#include "libpp/model/image.h"
#include "libpp/read/recording/process/mapped_files.h"

#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace opsift::perf {

// Also what the offsets of a site are: run-time addresses, unless it says otherwise.
enum class site_kind : u8 {
    unknown,
    kernel,
    kernel_data,
    module,        // from its start
    kernel_symbol, // a BPF program or a trampoline
    file,          // file offsets
    file_data,     // link-time addresses
    other_data,    // in a file that is not loaded as a program
    memory,        // also see jit_code::offset_of
    memory_data,
};

enum class site_id : u32 { unknown, kernel, kernel_data };

struct site {
    site_kind kind = site_kind::unknown;
    std::string name;
    std::string build_id;   // if its mapping had one
    bool is_32_bit = false; // the vdso
    // Memory: the process that ran it and the one that mapped it, which differ after a fork.
    i32 pid = 0;
    i32 mapped_by = 0;
    u32 jitdump = 0; // see processes::jitdump
    file_number file{};

    auto operator<=>(const site&) const = default;
};

struct place {
    u64 offset = 0;
    site_id site = site_id::unknown;
};

// Any thread may call it.
class site_table {
public:
    // Borrows the request.
    explicit site_table(const read_request& request);

    site_id add(const site& entry);
    // The site of a user mapping of a file. They are to come in the order in which they were made.
    site_id add_file(const mapping_record& record);
    const site& operator[](site_id id) const;
    size_t size() const;

    // The kernel's path is kallsyms_image.
    void set_build_id(const std::string& path, const std::string& build_id);
    // For a vdso of our own word size whose build id is not recorded.
    void presume_own_vdso(const std::string& build_id);
    // After the last record; see recording_period::set_span.
    void finish(u64 first_time, u64 last_time, bool is_perfs_file);

    // For the kernel without its anchor. Before finish(), by what was known when it was first asked for.
    image image_of(site_id id) const;
    // Whether that led to a file which is not the one that ran, by `actual`, the image after finish().
    bool was_mistaken(site_id id, const image& actual) const;

    // Only while no thread counts samples, as when changes are added.
    mapped_files& files() const { return files_; }

private:
    site_id add_locked(const site& entry);
    std::string build_id_of(const site& entry) const;

    const read_request& request_;
    mutable std::mutex mutex_;
    std::map<site, site_id> ids_;
    id_vector<site_id, const site*> sites_;
    std::map<std::string, std::string, std::less<>> build_ids_;
    std::string own_vdso_id_;
    mutable mapped_files files_;
    mutable std::map<site_id, image> presumed_;
    bool is_finished_ = false;
};

// The image's name if a user mapping of that path is not of a file; else empty.
std::string_view memory_name(std::string_view path);

} // namespace opsift::perf
