// Writes the files of an OProfile session directory as they are given, with no look at what they mean.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/write/sample_table.h"

#include <map>
#include <string>
#include <string_view>

namespace opsift {

// The three ways in which a sample file's name spells an image.
std::string file_part(std::string_view absolute_path);
std::string module_part(std::string_view bare_name); // also "no-vmlinux"
std::string anonymous_part(std::string_view label, i32 tgid, u64 first, u64 last);

struct sample_path {
    std::string app; // these three are parts, from the functions above
    std::string image;
    std::string callee; // empty unless it is a call-graph file
    std::string event;
    u32 count = 0;
    u32 unit_mask = 0;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;

    // Relative to the folder of the session: APP/{dep}/IMAGE[/{cg}/CALLEE]/LEAF.
    std::string text() const;
};

// A session's way to name code that is in no file: an ELF object without code, in which each of the run-time
// addresses has its name. Neighbours of one name are one symbol.
std::string make_jit_object(const std::map<u64, std::string_view>& names);

class session_writer {
public:
    // Makes `folder` if need be, and writes its abi file. Files go under samples/SESSION.
    explicit session_writer(const std::string& folder, std::string_view session = "current",
                            machine_abi abi = machine_abi::native());

    // Both make the file's folders, replace an old file and return its path. Any thread may call them.
    // `relative` may not have a `..` in it.
    std::string write(const sample_path& path, const sample_table& table) const;
    std::string write(std::string_view relative, std::string_view bytes) const;

private:
    std::string samples_;
    machine_abi abi_;
};

} // namespace opsift
