// The record of a jitdump file that gives the source lines of a piece of code.
#pragma once

#include "libutil++/ids.h"

#include <bit>
#include <string_view>
#include <vector>

namespace opsift::perf {

struct jit_line {
    u64 offset = 0; // from the start of the code
    u32 line = 0;
    std::string_view file;
};

// The lines borrow the record's body. One that is damaged gives none, which costs no other code its lines.
std::vector<jit_line> read_jit_lines(std::string_view body, std::endian order);

// The same for V8's records. Its lines may borrow `code_name` too.
std::vector<jit_line> read_v8_lines(std::string_view body, std::endian order, u64 code_size,
                                    std::string_view code_name);

} // namespace opsift::perf
