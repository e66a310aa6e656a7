// How far a function that has no unwind rules has got with its frame, going by its machine code.
#pragma once

#include "libpp/model/programs.h"

#include <optional>

namespace opsift::perf {

enum class frame_stage : u8 {
    entered, // The return address is where the call left it.
    pushed,  // On x86-64, the frame pointer has been stored but not set.
    framed,
};

// At the exact file offset `at`. `returns_to` is what the return address would be if the function had no
// frame, as an offset in the same file, if it lies there.
frame_stage stage_of_frame(const program& binary, u64 at, std::optional<u64> returns_to);

} // namespace opsift::perf
