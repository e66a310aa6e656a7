// What a function is to the reader of a first look, judged by its name and its image alone.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

enum class frame_role : u8 {
    own,      // the user's, as far as can be told
    library,  // the system's or the language's, or code without a name
    kernel,   // or the state of a thread
    garbage,  // no address of code: a word that was taken for a return address
    launcher, // the C library's way to a starter, which calls little else
    starter,  // what a thread starts with, such as main
};

class symbol_roles {
public:
    explicit symbol_roles(const report& built);

    frame_role operator[](symbol_id id) const { return roles_[id]; }
    bool is_own(symbol_id id) const { return is_own_[id] != 0; }
    // Whether it says anything as a caller.
    bool is_shown(symbol_id id) const {
        return roles_[id] != frame_role::garbage && roles_[id] != frame_role::launcher;
    }

private:
    id_vector<symbol_id, frame_role> roles_;
    id_vector<symbol_id, u8> is_own_;
};

// Those that weigh anything, the heaviest first.
std::vector<symbol_id> heaviest_symbols(const id_vector<symbol_id, u64>& weights, size_t most);

// "a.B.run" of "int a.B.run(long)", as the JVM's perf map has it. Empty for any other name.
std::string_view java_method(std::string_view name);

// Whether it is one of the functions through which the C library waits. In a static program, their image
// does not tell.
bool is_waiting_call(std::string_view name);

// Of a header or a library that came with the system or the compiler.
bool is_system_path(std::string_view path);

} // namespace opsift
