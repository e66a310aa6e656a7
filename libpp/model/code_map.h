// What the debug information says of some code, in the terms by which a compiler finds its way in a profile.
#pragma once

#include "libpp/model/symbols.h"

#include <deque>
#include <list>

namespace opsift {

struct code_line {
    source_line source;
    u32 discriminator = 0; // tells the blocks of one line apart; as it is stored
};

// A function, or a call that was inlined into one.
struct code_scope {
    const code_scope* parent = nullptr;
    std::string_view name; // the linkage name, or else the plain one
    u32 declared_at = 0;   // its line; 0 if that is not known
    code_line call;        // in the parent
    bool is_by_gcc = false;
};

// Code that is all of one line, and of one of the ranges that were asked about.
struct code_stretch : address_range {
    size_t range = 0;
    code_line line;
    const code_scope* scope = nullptr;
};

// The stretches point into it, so move it and do not copy it.
struct code_map {
    std::vector<code_stretch> stretches; // rising; code that no function describes has none
    std::list<std::deque<code_scope>> scopes;
};

} // namespace opsift
