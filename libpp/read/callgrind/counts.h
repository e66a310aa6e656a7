// What a callgrind file says, added up. Which program ran, and which names are one function, is known only at
// its end, so the profile and the excerpt are made from this.
#pragma once

#include "libpp/read/common/named_builder.h"

#include <string>
#include <vector>

namespace opsift::callgrind {

inline constexpr u32 no_function = ~u32{0};
inline constexpr std::string_view unknown_name = "???";

// How our own files describe an event whose counts are exact, and how an excerpt names its program.
inline constexpr std::string_view exact_unit = "exact count";
inline constexpr std::string_view program_description = "Archived program: ";

struct function {
    image_id object{};
    string_id file{};
    string_id name{};
    u32 first_line = 0;
    u64 cost_lines = 0; // none if it is only called
    bool is_called = false;
};

// A place in a function, and the call that is made there if the cost is not its own.
struct cost_site {
    u64 address = 0;
    string_id file{};
    u32 line = 0;
    u32 task = 0;
    u32 callee = no_function;

    bool operator==(const cost_site&) const = default;
};

struct row {
    cost_site at;
    u32 function = 0;
};

struct column {
    event_id event{};
    std::string unit;       // as our own files give it
    std::vector<u64> costs; // by row; it may be shorter than the rows, or longer
    u64 total = 0;          // of the self costs

    u64 cost_of(size_t index) const { return index < costs.size() ? costs[index] : 0; }
};

// Its handles are those of one named_builder.
struct counts {
    std::string command;
    image_id app{};
    // Cachegrind lists a function under each file that it has inlined code from. Elsewhere, a name under two
    // files is two functions.
    bool files_tell_functions = false;
    std::vector<std::pair<i32, i32>> tasks; // tgid and tid
    std::vector<function> functions;
    std::vector<row> rows;
    std::vector<column> columns;
};

// Also writes the excerpt, if the request asks for one.
profile make_profile(counts read, named_builder built, const read_request& request);

} // namespace opsift::callgrind
