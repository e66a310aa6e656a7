// The messages of profile.proto, decoded but not checked against each other. They borrow the file's bytes.
// Names are indexes into the string table.
#pragma once

#include "libutil++/error.h"
#include "libutil++/ids.h"

#include <functional>
#include <string_view>
#include <vector>

namespace opsift::pprof {

// Says what is wrong, without the name of the file.
class damaged : public error {
public:
    using error::error;
};

struct value_type {
    u64 type = 0;
    u64 unit = 0;
};

struct label {
    u64 key = 0;
    u64 text = 0;
    u64 number = 0;
};

struct sample {
    std::vector<u64> locations; // innermost first
    std::vector<u64> values;
    std::vector<label> labels;
};

struct mapping {
    u64 id = 0;
    u64 start = 0;
    u64 limit = 0;
    u64 file_offset = 0;
    u64 file = 0;
    u64 build_id = 0;
};

struct line {
    u64 function = 0;
    u64 number = 0;
};

struct location {
    u64 id = 0;
    u64 mapping = 0;
    u64 address = 0;
    u32 first_line = 0; // in tables::lines; the inlined function comes first
    u32 line_count = 0;
};

struct function {
    u64 id = 0;
    u64 name = 0;
    u64 system_name = 0;
    u64 file = 0;
    u64 symbol_start = 0; // only in profiles that we wrote: 1 + the symbol's address, if it has one
};

// Everything but the samples.
struct tables {
    std::vector<value_type> sample_types;
    std::vector<mapping> mappings;
    std::vector<location> locations;
    std::vector<line> lines;
    std::vector<function> functions;
    std::vector<std::string_view> strings;
    value_type period_type;
    u64 period = 0;
    u64 duration_ns = 0;
};

// Whether these could be the first bytes of a profile.
bool starts_like_profile(std::string_view head);

tables decode_tables(std::string_view bytes);
void for_each_sample(std::string_view bytes, const std::function<void(const sample&)>& use);

} // namespace opsift::pprof
