// A site is what samples are filed under while a recording is read. It becomes an image only at the end,
// when build ids, the kernel's address and JIT maps are all known.
#pragma once

#include "libpp/model/image.h"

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

    auto operator<=>(const site&) const = default;
};

struct place {
    u64 offset = 0;
    site_id site = site_id::unknown;
};

// Any thread may call it.
class site_table {
public:
    // `archive` goes into every image.
    explicit site_table(std::string archive);

    site_id add(const site& entry);
    const site& operator[](site_id id) const;
    size_t size() const;

    // The kernel's path is kallsyms_image.
    void set_build_id(const std::string& path, const std::string& build_id);
    // For a vdso of our own word size whose build id is not recorded.
    void presume_own_vdso(const std::string& build_id);

    // By what is known so far, and for the kernel without its anchor.
    image image_of(site_id id) const;

private:
    std::string build_id_of(const site& entry) const;

    std::string archive_;
    mutable std::mutex mutex_;
    std::map<site, site_id> ids_;
    id_vector<site_id, const site*> sites_;
    std::map<std::string, std::string, std::less<>> build_ids_;
    std::string own_vdso_id_;
};

inline constexpr std::string_view anonymous_name = "[anon]";

// The image's name if a user mapping of that path is not of a file; else empty.
std::string_view memory_name(std::string_view path);

} // namespace opsift::perf
