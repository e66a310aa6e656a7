// The filename parser. A sample file's path below its session says what it holds:
//
//     APP/{dep}/IMAGE/LEAF                 samples taken in IMAGE while APP was running
//     APP/{dep}/IMAGE/{cg}/CALLEE/LEAF     calls from IMAGE to CALLEE
//     LEAF = event.count.unitmask.tgid.tid.cpu
//
// Thousands of files share a folder, so folders and leaves are parsed apart.
#pragma once

#include "libpp/model/profile.h"

#include <optional>
#include <string>
#include <string_view>

namespace opsift {

enum class recorded_as {
    file,      // {root}/usr/bin/make
    kernel,    // {kern}/ext4
    anonymous, // {anon:[vdso]}/77.0x7f00.0x7fff
};

struct recorded_image {
    recorded_as kind = recorded_as::file;
    std::string name;       // as reports and profile specifications have it
    std::string jit_object; // anonymous: the path below the session of the .jo file that would describe it
};

struct sample_folder {
    recorded_image app;
    recorded_image image;
    std::optional<recorded_image> callee;
};

struct sample_leaf {
    std::string_view event; // a view of the name that was parsed
    u32 count = 0;
    u32 unit_mask = 0;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
};

// Both return nothing for a name that is not of the form above.
std::optional<sample_folder> parse_sample_folder(std::string_view path);
std::optional<sample_leaf> parse_sample_leaf(std::string_view name);

} // namespace opsift
