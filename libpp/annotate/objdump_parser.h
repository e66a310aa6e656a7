// Tells the lines of `objdump -d` apart. With -S they are mixed with source text, which can look like
// anything, so a line counts as code only if its address is also one that can come next.
#pragma once

#include "libutil++/ids.h"

#include <string_view>

namespace opsift {

struct objdump_line {
    // With --prefix-addresses there are no labels, and each instruction names its symbol.
    enum { other, section, label, instruction, named_instruction } kind = other;
    u64 address = 0;               // of a label or an instruction
    std::string_view section_name; // a view of the line
};

class objdump_parser {
public:
    objdump_line parse(std::string_view line);

private:
    bool follows_blank_ = false;
    bool has_label_ = false;   // in this section
    bool has_skipped_ = false; // objdump has left out a run of zeros since the last address
    u64 least_next_ = 0;
};

} // namespace opsift
