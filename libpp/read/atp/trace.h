// The sections of an AMD application trace. Entry n of a thread is the same call in each of an API's three
// sections, which come one after another, so a few numbers are kept for every call until the file ends.
#pragma once

#include "libutil++/diagnostics.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/ids.h"

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::atp {

inline constexpr std::array<std::string_view, 2> api_names = {"ocl", "hsa"};

// A distinct function and the place that called it, as far as a section tells.
struct call_site {
    std::string function;
    std::string caller; // empty if there is nothing to name it by
    std::string file;
    u64 line = 0;
    u64 address = 0;
};

enum class site_id : u32 {};

struct call_time {
    u64 start = 0;
    u64 end = 0;
};

struct thread_block {
    std::vector<site_id> calls;
    std::vector<call_time> times; // in a Timestamp section
};

using section = std::map<i32, thread_block>;

struct api_trace {
    section arguments;
    section timestamps;
    section stacks;
};

struct trace {
    std::string application;
    std::string arguments;
    std::array<api_trace, api_names.size()> apis;
    id_vector<site_id, call_site> sites;
};

// What stands between the equals signs of a section's title.
std::optional<std::string_view> title_of(std::string_view line);

// The calls of one thread to one of the api_names.
struct block_key {
    size_t api = 0;
    i32 tid = 0;
};

// Gets what a report needs of each line, if anything, and the block that it is part of.
using line_copier = std::function<void(std::string_view line, std::optional<block_key> block)>;

// Adds the file's sections to `found`.
void read_trace(input_stream& source, diagnostics& messages, trace& found, const line_copier& copy = {});

} // namespace opsift::atp
