// Takes demangled C++ and Rust names apart, in time that follows their length.
#pragma once

#include "libutil++/ids.h"

#include <string_view>
#include <vector>

namespace opsift {

// The part of a name that is the function's own. All of any other name.
std::string_view own_name(std::string_view name);

// What a name has besides the words of its scopes and its own.
enum class name_part : u8 {
    arguments,  // of templates
    parameters, // the function's own
    enclosing,  // the parameters of the functions around it, and of a lambda
    qualifiers,
    tags,  // an ABI tag, or the hash of a Rust crate
    frame, // the return type, and syntax that says nothing without it
    clone,
};

struct name_cut {
    size_t begin = 0;
    size_t end = 0;
    name_part part{};
    u32 depth = 0; // how many other cuts it lies in
};

// What can be left out of a name, in order, each cut before those within it. None for another language's.
std::vector<name_cut> find_cuts(std::string_view name);

// The last word of a Rust name of the older kind.
bool is_rust_hash(std::string_view word);

constexpr bool is_identifier_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' || (letter & 0x80) != 0;
}

} // namespace opsift
